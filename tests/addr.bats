#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0

load helpers

@test "a variable: section, file offset and bytes agree with readelf and the program" {
	local value address offset source

	start_target layout
	value=$(readelf -sW "$TARGETS/layout" | awk '$8 == "counter" { print $2 }')
	read -r address offset < <(readelf -SW "$TARGETS/layout" | sed -n 's/.* \.data  *PROGBITS *\([^ ]*\) \([^ ]*\).*/\1 \2/p')
	for source in module procfs; do
		run -0 vmview addr --json --source=$source "$PID" counter
		assert_json '.addresses[0] | [.addr, .role, .object, .section, .symbol, .file_offset, .state, .page_size, .bytes, .others]' \
			"[\"${FACT[data]}\",\"data\",\"$TARGETS/layout\",\".data\",\"counter\",$((0x$value - 0x$address + 0x$offset)),\"anon\",4096,\"2a000000\",[]]"
	done
	run -0 vmview addr "$PID" counter
	assert_output --regexp 'counter +virtual 0x[0-9a-f]+ → physical 0x.*PGD.*PTE.*writable.*as an integer, 42.*nobody'
}

@test "each level's index comes from the address, and the last entry holds pagemap's frame" {
	local level expected=() frame entry

	start_target layout
	for ((level = VMVIEW_LEVELS - 1; level >= 0; level--)); do
		expected+=($((FACT[stack] >> (12 + 9 * level) & 511)))
	done
	frame=$((0x$(frame_of "$PID" "${FACT[stack]}")))
	run -0 vmview addr --json "$PID" "${FACT[stack]}"
	assert_json '.addresses[0] | [.levels[].index, .pfn, .tid, .physical] | map(tostring) | join(" ")' \
		"${expected[*]} $frame $PID $(printf %#x $((frame << 12 | FACT[stack] & 4095)))"
	entry=$(json '.addresses[0].levels[-1].entry')
	assert_equal $((entry >> 12 & ((1 << 40) - 1))) "$frame"
}

@test "an address may be typed in any usual way, and a bad one does not lose the rest" {
	local bare

	start_target layout
	bare=${FACT[data]#0x}
	run -1 --separate-stderr vmview addr --brief --json "$PID" "$bare" "0X${bare^^}" " 000$bare"$'\r' \
		no_such_thing counter+0x0 table+32768 add 0xadd
	# shellcheck disable=SC2154
	[[ $stderr == *"'no_such_thing'"* ]]
	assert_json '[.addresses[].symbol] | map(. // "-") | join(" ")' 'counter counter counter counter table add -'
	assert_json '.addresses[4].addr' "${FACT[untouched]}"
}

@test "for an address with no page, it says where the walk ends and what a touch would do" {
	local stack

	echo short >"$BATS_TEST_TMPDIR/short"
	start_target layout map "$BATS_TEST_TMPDIR/short"
	stack=$(sed -n 's/-.*\[stack\]//p' "/proc/$PID/maps")
	run -0 vmview addr --json "$PID" "${FACT[untouched]}" "${FACT[file]}" "${FACT[file]}+4096" 0 \
		"$(printf %x $((0x$stack - 8192)))" ffffffff81000000 8000000000000000
	assert_json '[.addresses[] | [.state, .pfn, .bytes]] | unique' '[["absent",null,null]]'
	assert_json '[.addresses[] | .role, (.touch | capture("(?<w>zero page|file.s page|SIGBUS|No mapping|grow|kernel|canonical)").w)] | join(",")' \
		"bss,zero page,file,file's page,file,SIGBUS,unmapped,No mapping,unmapped,grow,kernel,kernel,unmapped,canonical"
	run -0 vmview addr "$PID" "${FACT[untouched]}"
	assert_line --regexp 'PTE\[[0-9]+\] +0{16} +empty: the walk ends here'
}

@test "who else: a forked child, a moved page, and another run's code" {
	local parent child first text source

	start_target forker small
	parent=$PID child=${FACT[child]}
	for source in module procfs; do
		run -0 vmview addr --json --source=$source "$parent" "${FACT[big]%-*}" "${FACT[moved]%-*}" "${FACT[mixed]%-*}"
		assert_json '[.addresses[].others | map([.pid, .addr])]' \
			"[[[$child,\"${FACT[big]%-*}\"]],[[$child,\"${FACT[moved_to]}\"]],[]]"
	done

	start_user_target layout
	first=$PID text=${FACT[text]}
	start_user_target layout
	run -0 vmview addr --json "$PID" main
	assert_json '.addresses[0].others | map([.pid, .addr])' "[[$first,\"$text\"]]"
	run -0 as_user vmview addr --json "$PID" main
	assert_json '.addresses[0] | [.others, .pfn, .state]' '[null,null,"file"]'
}
