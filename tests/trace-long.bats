#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# What a trace must let go of as it runs. tests/bench/trace-long.sh measures the memory.

load helpers
load trace

@test "trace: closes the libraries that are gone, and still names the rest" {
	local count=150

	TRACE=$BATS_TEST_TMPDIR/trace.json
	cd "$BATS_TEST_TMPDIR"
	# Fewer descriptors than libraries; and whatever is freed is overwritten.
	MALLOC_PERTURB_=90 prlimit --nofile=130 vmview trace --json -e fault -o "$TRACE" -- \
		"$TARGETS/plugins" "$TARGETS/reloaded.so" "$count"
	assert_trace '[of("fault") | select(.section == ".init") | .object | select(test("plugin-"))] |
		unique | length' "$count"
	assert_trace '[of("note")], ([of("fault") | select(.object // "" | test("plugin-")) |
		select(.code_object // "" | test("ld-linux")) | .function != null] | unique)' $'[]\n[true]'
}
