#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# The probes' less usual ways.

load helpers
load trace

# There are more threads than bpf/probes.h has seats, and on Linux 6.1 a kretprobe sees faults end.
@test "trace: 70 threads in a pid namespace are all followed, and their faults timed" {
	TRACE=$BATS_TEST_TMPDIR/trace.json
	run -0 unshare -pf --mount-proc vmview trace --json -o "$TRACE" -- "$TARGETS/storm" faults 70 2
	assert_trace '[of("fault") | select(.function == "touch")] |
		[(group_by(.tid) | length, (map(length) | unique)), any(.ns > 0)]' '[70,[2],true]'
	assert_exact
}

# Without io_uring vmview itself removes the probes, which deadlocks Linux 6.1 if one is an fexit.
@test "trace: killed by the end of its pid namespace, it leaves no probe and no hang" {
	local pipe=$BATS_TEST_TMPDIR/pipe

	mkfifo "$pipe"
	start_target without-io-uring unshare -pf --mount-proc bash -c 'vmview trace -o "$0" -p $$ &
		exec <"$0" && read -r && echo ready' "$pipe"
	wait_until test ! -e "/proc/$PID/exe"
	wait_until probes_are_gone
}
