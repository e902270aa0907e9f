#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016

load helpers
load trace

# The program's own rows of the ranking.
ROWS='[last.ranking[] | select((.function // "") | test("^(bump_hits|reload|poke_huge|tidy)$")) |
	"\(.function) \(.syscall) \(.copied) \(.copied_bytes) \(.reused) \(.wrote_to[0].name)"]'

setup() {
	skip_tracing_helpers
	TRACE=$BATS_TEST_TMPDIR/cow.json
}

@test "cow -- COMMAND: exact counts of copies and reuses, by line; a THP copies 4 KiB" {
	local line

	line=$(grep -n 'every 8th' tests/targets/prefork.c)
	run -0 vmview cow --json -o "$TRACE" -- "$TARGETS/prefork"
	assert_trace "$ROWS"', last.ranking[0].line, [last | .forks, .lost],
		(of("fork").child_pid as $child | [of("fault") | select(.symbol == "table") |
			[.cause, .pid == $child, .old_pfn == .new_pfn]] | unique),
		([of("fault") | select(.cause == "cow-copy")] | length) == last.copied' \
		'["bump_hits null 8 32768 0 table","reload read 3 12288 0 table","poke_huge null 1 4096 0 anon","tidy null 0 0 5 table"]
'"${line%%:*}"'
[1,0]
[["cow-copy",true,false],["cow-reuse",false,true]]
true'
}

@test "cow -- COMMAND: one byte in a hugetlb page copies all of it" {
	set_kernel /proc/sys/vm/nr_hugepages 4
	COLUMNS=80 run -0 vmview cow --ascii -- "$TARGETS/prefork" hugetlb
	assert_line --regexp '^[0-9]+ +forks [0-9]+: '
	assert_line --regexp '^[0-9]+ +copied 2048K +[0-9a-f]+ > [0-9a-f]+ +10000005000 '
	assert_line --regexp '^ +512 +2048K +- +poke_huge prefork.c:[0-9]+ '
	assert_line --regexp '^ +3 +12K +- +kernel, for read in reload prefork'
	refute_line --regexp '.{81}'
}

@test "cow --watch: processes that forked before" {
	local watcher

	start_target prefork wait
	vmview cow --watch --json -o "$TRACE" "$PID" "${FACT[child]}" 3>&- &
	watcher=$!
	wait_until test -s "$TRACE"
	kill -USR1 "${FACT[child]}"
	wait "$watcher"
	assert_trace "$ROWS"' | first, last' $'bump_hits null 8 32768 0 table\ntidy null 0 0 5 table'
}

@test "cow: Python's workers only read, and lose their pages to reference counts" {
	local cache lost

	run -0 vmview cow --json --summary -o "$TRACE" -- /usr/bin/python3 -S tests/targets/prefork.py
	cache=${lines[0]#*=} lost=$((${lines[1]#*=} + ${lines[2]#*=}))
	# smaps and id() say how many pages that must cost.
	assert_trace --argjson cache "$cache" --argjson lost "$lost" 'last | .ranking[0] as $top |
		[.forks, .copied >= $lost, $top.copied <= $lost, $top.copied > 1.9 * $cache,
		 $top.function]' \
		'[2,true,true,true,"_PyEval_EvalFrameDefault"]'
}
