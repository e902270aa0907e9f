#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# vmview heap, against mallinfo2() and against what malloc_trim() then does.

load helpers

# A filter's prelude: the chunk that malloc returned as this pointer.
CHUNK='def chunk($pointer): .chunks[] | select(.pointer == $pointer);'

# The stack is left out: calling malloc_trim may deepen it.
anonymous_bytes() {
	awk '/^[0-9a-f]+-/ { stack = $6 == "[stack]" }
		/^Anonymous:/ && !stack { sum += $2 } END { print sum * 1024 }' "/proc/$PID/smaps"
}

# assert_agrees STATUS [OPTION]: mallinfo2 counts a tcache's chunks as in use. Trims the target.
assert_agrees() {
	local before

	before=$(anonymous_bytes)
	# The chunks come last, and are more than jq can read quickly here.
	output=$(vmview heap "$PID" --json "${@:2}" | sed 's/,"chunks":\[{.*/}/')
	advance_target
	assert_json '[.status, .totals.size, .totals.in_use + .states.tcache.size,
		.totals.free - .states.tcache.size, .states.fastbin.count, .states.fastbin.size,
		.states.mmapped.count, .totals.mmapped, .totals.trimmable] | join(" ")' \
		"$1 ${FACT[arena]} ${FACT[uordblks]} ${FACT[fordblks]} ${FACT[smblks]} ${FACT[fsmblks]} \
${FACT[hblks]} ${FACT[hblkhd]} $((before - $(anonymous_bytes)))"
}

@test "heap: a chunk in the tcache is free, 64- and 32-bit" {
	local program

	for program in heaps heaps-32; do
		start_target "$program" three
		run -0 vmview heap "$PID" --json
		assert_json "$CHUNK"'[chunk("'"${FACT[first]}"'", "'"${FACT[second]}"'",
			"'"${FACT[third]}"'") | .state, .size], [.lists[] | .kind, .tid]' \
			'["used",32,"tcache",32,"used",32]'$'\n'"[\"tcache\",$PID]"
	done
	run -0 vmview heap "$PID" --ascii
	assert_line --regexp '32  free, tcache +all  < three: second \(dangling\)$'
	assert_line --regexp '32  used +all  < three: first "hello"$'
}

@test "heap: every state of a chunk, without root, and with no symbols" {
	local program state filter states=(used tcache fastbin unsorted small large mmapped)

	for program in heaps heaps-static-32; do
		start_user_target "$program" states
		filter=''
		for state in "${states[@]}" aligned far_aligned; do
			filter+="chunk(\"${FACT[$state]}\").state, "
		done
		run -0 as_user vmview heap "$PID" --json
		assert_json "${CHUNK}[$filter .source, .states.top.count] | join(\" \")" \
			"${states[*]} mmapped mmapped procfs 1"
	done
}

@test "heap: holes in RAM, and the chunk that pins them" {
	start_target heaps holes 100
	run -0 vmview heap "$PID"
	assert_line 'This is fragmentation, not a leak.'
	assert_output --partial "$(printf '%#x' $((FACT['pin'] - 16)))"
	assert_agrees sound
	assert_json '.totals | (.pin | hex) + 16, .pinned, .trimmable > 9000000' \
		"$((FACT['pin']))"$'\n10001600\ntrue'

	run -0 vmview heap "$PID" --json
	assert_json '.totals | .trimmable == 0 and .free > 10000000 and .free_resident < 900000' true
}

# check_threads OPTION COMMAND...
check_threads() {
	start_target "${@:2}" threads
	assert_agrees sound "$1"
	assert_json '[(.arenas | length), (.arenas[1].ranges | length > 1),
		(.lists[] | select(.chunks[0] == "'"${FACT[cached2]}"'") | .kind, .tid),
		.totals.size - ([del(.states.mmapped).states[].size] | add) < 8192]' \
		"[3,true,\"tcache\",${FACT[tid2]},true]"
	stop_targets
}

@test "heap: thread arenas and tcaches, 64- and 32-bit, static, and on glibc 2.41" {
	check_threads --source=module heaps
	check_threads --source=procfs heaps-32
	check_threads --source=procfs heaps-static
	check_threads --source=module "${ON_GLIBC_241[@]}" "$TARGETS/heaps"
}

@test "heap: python3, on both releases of glibc" {
	local witness=(env "LD_PRELOAD=$TARGETS/heap_witness") arguments=(-S -I -c 'import posix
blocks = [bytearray(600 + 37 * i) for i in range(800)][7::8] + [bytearray(1 << 22)]
posix.sync()')

	start_target "${witness[@]}" /usr/bin/python3 "${arguments[@]}"
	assert_agrees sound
	start_target "${witness[@]}" "${ON_GLIBC_241[@]}" "$VMVIEW_DEBIAN13/usr/bin/python3" \
		"${arguments[@]}"
	assert_agrees sound
	assert_json '[.version, .totals.trimmable > 5000000]' '["2.41",true]'
}

@test "heap: damage is reported at its chunk, and change is not called damage" {
	local scene

	for scene in overflow double-free use-after-free; do
		start_target heaps "$scene"
		run -0 vmview heap "$PID" --json
		assert_json '[.status, (.stops[] | (.addr | hex) + 16), .totals.trimmable]' \
			"[\"corrupt\",$((FACT['victim'])),null]"
	done
	run -0 vmview heap "$PID"
	assert_line --regexp "Corrupt +The walk stopped at $(printf '%#x' $((FACT['victim'] - 16))):"

	start_target heaps churn
	run -0 vmview heap "$PID" --json
	assert_json '.status | IN("changing", "sound")' true
}

@test "heap: the totals hold with no tcache, and where the program has moved the break itself" {
	start_target heaps aligned
	assert_agrees sound
	start_target heaps foreign
	assert_agrees partial
	assert_json '[.stops[].cause]' '["foreign"]'
}

@test "heap: a large block deep in another's mapping is found, where map gives up" {
	start_target heaps buried
	run -0 vmview map "$PID"
	assert_output --partial "4100K of malloc's large blocks could not be located"
	assert_agrees sound
}

@test "heap: other allocators and unknown releases are named, and not decoded" {
	local summary='[.status, .allocator, .version, .totals.in_use, (.chunks | length)]'

	start_target named-musl
	run -0 vmview heap "$PID" --json
	assert_json "$summary" '["undecoded","musl",null,null,0]'

	start_target env "LD_PRELOAD=$TARGETS/bump" heaps three
	run -0 vmview heap "$PID"
	assert_line 'malloc comes from bump. Only glibc'\''s is decoded.'

	LC_ALL=C sed 's/release version 2\.[0-9][0-9]/release version 2.99/' \
		/lib/x86_64-linux-gnu/libc.so.6 >"$BATS_TEST_TMPDIR/libc.so.6"
	start_target env "LD_LIBRARY_PATH=$BATS_TEST_TMPDIR" heaps three
	run -0 vmview heap "$PID" --json
	assert_json "$summary" '["undecoded","glibc","2.99",null,0]'

	start_target heaps nothing
	run -0 vmview heap "$PID" --json
	assert_json '[.status, .totals.in_use]' '["unused",0]'
}

# What looking could change: pages in RAM, in swap and unshared, and the count of faults.
footprint() {
	awk '/^(Rss|Swap):/ { print } /^Private_Dirty:/ { print }
		FILENAME ~ /stat$/ { print $10, $12 }' "/proc/$1/smaps_rollup" "/proc/$1/stat"
}

@test "heap: looking un-shares nothing, and brings nothing back from swap" {
	local source before child

	start_target heaps forked
	child=${FACT[child]}
	wait_asleep "$child"
	before=$(footprint "$child")
	for source in module procfs; do
		run -0 vmview heap "$child" --brief --source=$source
		assert_line --partial '3 arenas'
	done
	assert_equal "$(footprint "$child")" "$before"

	start_target heaps swapped
	before=$(footprint "$PID")
	refute_regex "$before" 'Swap: +0 kB'
	for source in module procfs; do
		run -0 vmview heap "$PID" --json --source=$source
		assert_json '[.status, .stops[].cause, .totals.in_use > 110000]' '["partial","not-in-ram",true]'
	done
	assert_equal "$(footprint "$PID")" "$before"
}
