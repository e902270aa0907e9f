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
	# Too few descriptors to keep them all, and no right to more. What is freed is overwritten.
	MALLOC_PERTURB_=90 prlimit --nofile=160 setpriv --bounding-set -sys_resource \
		vmview trace --json -e fault -o "$TRACE" -- \
		"$TARGETS/plugins" "$TARGETS/reloaded.so" "$count"
	assert_trace '[of("fault") | select(.section == ".init") | .object | select(test("plugin-"))] |
		unique | length' "$count"
	assert_trace '[of("note")], ([of("fault") | select(.object // "" | test("plugin-")) |
		select(.code_object // "" | test("ld-linux")) | .function != null] | unique)' $'[]\n[true]'
}

@test "trace: past its ration of paths, it keeps their directory, every count and other names" {
	local deep count=2300

	# Long paths use the ration up soonest.
	printf -v deep '/%0250d' {1..15}
	mkdir -p "$BATS_TEST_TMPDIR$deep"
	cd "$BATS_TEST_TMPDIR$deep"
	vmview trace --summary -o summary --record recording -- "$TARGETS/storm" files 1 $count
	assert grep -q 'distinct paths' summary
	run -0 vmview report --json -e phase --by function recording
	assert_json --slurp '[(.[] | select(.name == "exit").function),
		(last | .gap, (.ranking[] | select(.name == "files").faults >= '$count'))]' '["exit",0,true]'
	vmview report --json -e map recording >maps
	assert_equal "$(grep -cF -e 015/file- -e '015/?' maps)" $count
	assert grep -qF '015/?' maps
}

@test "trace: it takes the descriptors that it needs, and the command keeps the user's limit" {
	TRACE=$BATS_TEST_TMPDIR/trace.json
	cd "$BATS_TEST_TMPDIR"
	run -0 prlimit --nofile=64:4096 vmview trace --json -e phase -o "$TRACE" -- sh -c \
		'"$0" "$1" 60 && ulimit -Sn && ulimit -Hn' "$TARGETS/plugins" "$TARGETS/reloaded.so"
	assert_output $'64\n4096'
	assert_trace '[of("note")]' '[]'
}
