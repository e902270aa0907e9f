#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0

load helpers
load pages

@test "top agrees with smaps_rollup, and its roles and totals add up" {
	local pid pids=() expected='' source

	hold_pages_still
	# From copies, so that vmview's own use of libc does not move their PSS.
	start_alone "$TARGETS/forker" small
	pids=("$PID" "${FACT[child]}")
	wait_asleep "${FACT[child]}"
	start_bash_alone
	pids+=("$PID")
	for pid in "${pids[@]}"; do
		expected+=$(awk '{ kib[$1] = $2 } END { printf "[%d,%d,%d,%d],", kib["Rss:"], kib["Pss:"],
			kib["Private_Clean:"] + kib["Private_Dirty:"], kib["Swap:"] }' "/proc/$pid/smaps_rollup")
	done
	for source in module procfs; do
		run -0 vmview top --json --sort pid --source=$source
		# The vDSO's page is shared with whatever else runs, which can move PSS by 1 KiB.
		assert_json --argjson pids "[${pids[0]},${pids[1]},${pids[2]}]" --argjson truth "[${expected%,}]" '
			[$pids[] as $pid | .processes[] | select(.pid == $pid) | [.rss, .pss, .private, .swap] | map(. / 1024)]
			| [., $truth] | transpose | map(transpose | map(.[0] - .[1]) | .[1] |= (fabs / 2 | floor)) | unique' \
			'[[0,0,0,0]]'
		assert_json --argjson pid "${pids[0]}" '[all(.processes[]; .rss == ([.roles[].rss] | add)),
			.totals.pss == ([.processes[].pss] | add), ([.processes[].pid] | . == sort),
			(.processes[] | select(.pid == $pid) | .roles.anon.rss >= 64 * 1024 * 1024),
			(.libraries[] | select(.path | endswith("forker.copies/libc.so.6")) | .processes)]' \
			'[true,true,true,true,2]'
	done
}

@test "top sorts, lists libraries, and without root says how many it left out" {
	local mine

	start_user_target ballast resident 200
	mine=$PID
	COLUMNS=80 run -0 vmview top --sort ANON
	assert_line --index 2 --regexp "^ *$mine ballast +20[01](\.[0-9])?M"
	assert_width 80
	run -0 vmview top --by library
	assert_line --regexp '^ +[0-9]+ .* /usr/lib/x86_64-linux-gnu/libc.so.6$'
	cp "$TARGETS/tour" "$BATS_TEST_TMPDIR/a-program-with-a-rather-long-name"
	start_target "$BATS_TEST_TMPDIR/a-program-with-a-rather-long-name"
	COLUMNS=80 run -0 vmview top --by library
	assert_line --regexp '  ….*/a-program-with-a-rather-long-name$'
	assert_width 80

	run -0 as_user vmview top --json
	assert_json '[([.processes[].uid] | unique), .processes[0].pid, .denied > 1]' "[[4242],$mine,true]"
	run -0 as_user vmview top
	assert_line --regexp 'Left out: [0-9]+ processes that you may not read'
	run -2 vmview top --sort size
}
