#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# Lazy bindings, and the names of anonymous memory.

load helpers
load trace

POKES='[of("fault") | select(.function == "poke") |
	[.role, .name, .creator, (select(.owner_tid == .tid) | "own"), (select(.guess) | "?")] |
	map(values) | join(", ")]'
NAMES='["stack, own","tls, own","heap, thread arena","heap, large malloc block, load_table","anon, grow_pool","anon, sessions, grow_pool","guard, own"]'

# trace_bindings COMMAND...: also has the loader list its bindings, in $BATS_TEST_TMPDIR/said.
trace_bindings() {
	TRACE=$BATS_TEST_TMPDIR/trace.json
	LD_DEBUG=bindings LD_DEBUG_OUTPUT=$BATS_TEST_TMPDIR/log \
		run -0 vmview trace --json -e bind,fault,phase -o "$TRACE" -- "$@"
	grep -l "transferring control: $1" "$BATS_TEST_TMPDIR"/log.* | xargs cat >"$BATS_TEST_TMPDIR/said"
}

# From main on, the program's own bindings are the loader's, in order. dlsym is no binding.
assert_bindings() {
	assert_trace --rawfile said "$BATS_TEST_TMPDIR/said" --arg program "$1" '
		first(of("phase") | select(.name == "entry")).code_object as $path |
		first(of("phase") | select(.name == "main")).time_ns as $main |
		[of("bind") | select(.object == $path and .time_ns >= $main) | .symbol] as $traced |
		[$said | split("transferring control")[1] | scan("file (\\S+) .*symbol `(\\w+). \\[") |
			select(.[0] == $program)[1]] as $listed |
		[($traced | length) > 10, if $traced == $listed then true else [$traced, $listed] end]' \
		'[true,true]'
}

@test "trace: anonymous memory has its purpose, thread and creator; bindings have their slots" {
	local slot after

	slot=$(readelf -rW "$TARGETS/owners" | awk '/ getppid/ { print $1 }')
	LD_PRELOAD=$TARGETS/early.so trace_bindings "$TARGETS/owners"
	after=${lines[1]#*=}
	assert_bindings "$TARGETS/owners"
	assert_trace "$POKES"', ((first(of("fault") | select(.role == "header" and
		(.object | endswith("owners")))).addr | hex | . - . % 4096) as $base |
		of("bind") | select(.symbol == "getppid") | [(.slot | hex) - $base, .after, .function,
			(.before | hex) - $base < 8192, (.target_object | test("libc"))]),
		any(of("bind"); .symbol == "getpgrp" and .phase == "initialisers")' \
		"$NAMES"$'\n'"[$((16#$slot)),\"$after\",\"worker\",true,true]"$'\n'true
}

@test "trace: the same in 32 bits" {
	trace_bindings "$TARGETS/owners-32"
	assert_bindings "$TARGETS/owners-32"
	assert_trace "$POKES" "$NAMES"
}

@test "trace: python3's bindings are the loader's" {
	trace_bindings /usr/bin/python3 -S -c pass
	assert_bindings /usr/bin/python3
}

@test "trace -p: names found from outside, and bindings from then on" {
	local tracer

	TRACE=$BATS_TEST_TMPDIR/trace.json
	OWNERS_WAIT=1 start_target owners
	vmview trace --json -o "$TRACE" -p "$PID" 3>&- &
	tracer=$!
	wait_until test -s "$TRACE"
	kill -USR1 "$PID"
	wait "$tracer"
	assert_trace '[of("fault") | select(.function == "poke") | .role],
		any(of("bind"); .symbol == "getppid")' \
		$'["stack","tls","heap","heap","anon","anon","guard"]\ntrue'
}
