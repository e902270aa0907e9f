#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# cow between running processes. tests/targets/forker.c says what becomes of each page.

load helpers
load pages

setup() {
	skip_tracing_helpers
	hold_pages_still
}

# assert_fates RANGE-FACT 'SHARED DIFFERENT FIRST SECOND KSM ZERO SWAPPED', from both sources.
assert_fates() {
	local source

	for source in module procfs; do
		run -0 vmview cow --json --source=$source "$PID" "${FACT[child]}" --range "${FACT[$1]}"
		assert_json '.totals | [.shared, .different, .only_first, .only_second, .ksm, .zero, .swapped] | join(" ")' "$2"
	done
}

# rollup PID KEY: in KiB.
rollup() {
	awk -v key="$2:" '$1 == key { print $2 }' "/proc/$1/smaps_rollup"
}

@test "shared, copied, reused, one-sided, zero, moved and swapped pages are counted exactly" {
	start_target forker small
	assert_fates mixed '22 7 4 6 0 4 0'
	# Page 0: the parent copied, and the child reused. Page 1: the child has yet to. Page 8: shared.
	run -0 vmview cow --json "$PID" "${FACT[child]}" --range "${FACT[mixed]}"
	assert_json '[.pages[0, 1, 8] | [.sharing, .first.pfn == .second.pfn, .first.writable, .second.writable]]' \
		'[["different",false,true,true],["different",false,true,false],["shared",true,false,false]]'
	assert_fates moved '8 0 0 0 0 0 0'
	assert_fates swapped '0 0 0 0 0 0 8'

	# Each side's pages add up to its RSS.
	run -0 vmview cow --json "$PID" "${FACT[child]}"
	assert_json '.totals | [.shared + .different + (.only_first, .only_second)] | map(. * 4) | join(" ")' \
		"$(rollup "$PID" Rss) $(rollup "${FACT[child]}" Rss)"

	COLUMNS=80 run -0 vmview cow "$PID" "${FACT[child]}"
	assert_output --partial '███████1▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓▓0000······111·······222222········'
	run -0 vmview cow "$PID" "${FACT[child]}" --addr "${FACT[big]%-*}"
	assert_line --regexp 'frame ([0-9a-f]+) read-only +frame \1 read-only +▓ a write copies'
}

@test "64 MiB, fork, 10 pages written: RSS stays, PSS and private move" {
	local child figures

	start_target forker small
	child=${FACT[child]}
	figures='.regions[] | select(.start == $start) | [.rss, .pss, .private] | map(. / 4096)'
	assert_fates big '16384 0 0 0 0 0 0'
	run -0 vmview map --json "$child"
	assert_json --arg start "${FACT[big]%-*}" "$figures" '[16384,8192,0]'
	kill -USR1 "$child"
	await_ready
	assert_fates big '16374 10 0 0 0 0 0'
	run -0 vmview map --json "$child"
	assert_json --arg start "${FACT[big]%-*}" "$figures" '[16384,8197,10]'
}

@test "one byte written to a shared huge page copies 4 KiB of THP, and all of hugetlb" {
	start_target forker thp
	assert_equal "$(rollup "$PID" AnonHugePages)" 4096
	assert_fates big '1023 1 0 0 0 0 0'
	set_kernel /proc/sys/vm/nr_hugepages 3
	start_target forker hugetlb
	assert_fates big '512 512 0 0 0 0 0'
}

@test "KSM is told apart from sharing by fork" {
	merged() {
		(($(<"/proc/$PID/ksm_merging_pages") + $(<"/proc/${FACT[child]}/ksm_merging_pages") == 32))
	}

	start_target forker ksm
	assert_fates big '0 16 0 0 0 0 0'
	set_kernel /sys/kernel/mm/ksm/sleep_millisecs 0
	set_kernel /sys/kernel/mm/ksm/run 1
	wait_until merged
	assert_fates big '0 0 0 0 16 0 0'
}

@test "nothing is un-shared by looking, from either source" {
	local child source before

	start_target forker small
	child=${FACT[child]}
	wait_asleep "$child"
	before=$(rollup "$child" Private_Dirty)
	for source in module procfs; do
		vmview stack --source=$source "$child"
		vmview heap --source=$source "$child"
		vmview addr --source=$source "$child" "${FACT[big]%-*}" environ
		vmview link --source=$source "$child"
	done >/dev/null
	assert_equal "$(rollup "$child" Private_Dirty)" "$before"
	assert_fates big '16384 0 0 0 0 0 0'
}

@test "two runs of one program share text at different addresses; without root that is unknown" {
	local first

	start_user_target layout
	first=$PID
	start_user_target layout
	run -0 vmview cow --json "$first" "$PID" --addr main
	assert_json '[.forked, (.pages[0] | .sharing, .first.addr != .second.addr, .first.pfn == .second.pfn)]' \
		'[false,"shared",true,true]'
	run -0 vmview cow --json "$first" "$PID" --addr counter
	assert_json '.totals | [.shared, .different]' '[0,1]'

	run -0 as_user vmview cow --json "$first" "$PID"
	assert_json '[.totals[]] | unique' '[null]'
	run -0 as_user vmview cow "$first" "$PID"
	assert_output --partial 'share is unknown'
}

@test "one pid takes the whole family, from the parent or the child" {
	local child pid expected

	start_target forker small
	child=${FACT[child]}
	run -0 vmview cow --json "$PID" "$child"
	expected=$(json '.totals | (.shared + 2 * .different + .only_first + .only_second), .shared | . * 4096' | xargs)
	for pid in "$PID" "$child"; do
		run -0 vmview cow --json "$pid"
		assert_json '.family | [.processes[].pid, .rss_sum / 1024, .real, .common] | join(" ")' \
			"$PID $child $(($(rollup "$PID" Rss) + $(rollup "$child" Rss))) $expected"
	done

	kill -KILL "$child"
	wait_until in_state "$child" Z
	run -0 vmview cow "$PID"
	assert_output --regexp "Left out: process $child .*zombie"
	run -1 vmview cow "$PID" "$child"
	run -2 vmview cow "$PID" "$PID"
}
