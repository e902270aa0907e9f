#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# What the screens say in words, at 80 columns, and what a slip of the hand is told.

load helpers

export COLUMNS=80

@test "pages takes an object or an address, and cuts no name" {
	local section

	start_target tour
	run -0 vmview pages "$PID" tour
	assert_width 80
	refute_output --partial libc
	for section in $(readelf -SW "$TARGETS/tour" | sed -nE 's/.*\] (\.[^ ]+) .* W?AX?I? .*/\1/p'); do
		assert_output --partial " $section"
	done
	run -0 vmview pages --json "$PID" "$(awk -F- '/\[stack\]/ { print $1 }' "/proc/$PID/maps")"
	assert_json '"\(.runs[0].start[2:])-\(.runs[-1]."end"[2:])"' \
		"$(awk '/\[stack\]/ { print $1 }' "/proc/$PID/maps")"
	run -1 vmview pages "$PID" 1000
	run -2 vmview pages "$PID" nonesuch
}

@test "heap counts free chunks side by side as one hole" {
	start_target heaps unmerged
	run -0 vmview heap "$PID"
	assert_line --partial '3 holes, of 468.8K on average'
}

@test "why does not say that the program called libc when a library did" {
	COLUMNS=200 run -139 vmview why --brief -- python3 -Sc 'import ctypes; ctypes.string_at(0)'
	assert_line --regexp '^NULL pointer: libc, reached from .* through _ctypes'
}

@test "diff gives a library that came one row" {
	cd "$BATS_TEST_TMPDIR"
	vmview save --at main -o before -- true
	vmview save --at main -o after -- true
	run -0 vmview diff before after
	assert_width 80
	assert_equal "$(grep -cE '^ came .* libc\b' <<<"$output")" 1
}

@test "a program, a snapshot or a name in a pid's place is told what to write" {
	run -2 vmview stack /bin/true
	assert_output --partial 'write: --at main -- /bin/true'
	run -2 vmview /etc/passwd
	assert_output --partial 'after --from'
	run -2 vmview heap bash
	assert_output --partial pgrep
	assert_equal "$(vmview help heap)" "$(vmview heap --help)"
	assert_equal "$(vmview heap -h)" "$(vmview heap --help)"
}

@test "what cannot be known is not shown as nothing" {
	start_target tour
	run -0 vmview addr --brief "$PID" ffffffff81000000
	assert_line --index 0 --partial 'outside user space'
	run -0 vmview trace --by syscall -- /bin/true
	assert_line --regexp '^ exit_group +1 +- +\? '
}

@test "addr takes a C++ name as the source spells it" {
	start_target mangled
	run -0 vmview addr --brief --json "$PID" 'shapes::Square<int>::wait'
	assert_json '.addresses[0].symbol' "$(nm "$TARGETS/mangled" | grep -o '_Z.*4wait.*')"
}
