# SPDX-License-Identifier: GPL-2.0
# --at WHERE -- COMMAND

load helpers

# assert_progress EXPECTED ARGUMENT...: what journey's own counter says where it is held.
assert_progress() {
	run -0 --separate-stderr vmview addr --brief --json progress "${@:2}"
	assert_output --partial "$(printf '"bytes":"%02x000000"' "$1")"
}

line_of() {
	awk -v comment="/* $1 */" 'index($0, comment) { print "journey.c:" NR }' tests/targets/journey.c
}

has_held_child() {
	read -r CHILD <"/proc/$PID/task/$PID/children" || true
	[[ -n $CHILD && -e /proc/$CHILD/exe && /proc/$CHILD/exe -ef $TARGETS/journey ]] &&
		in_state "$CHILD" t
}

@test "at: stops where gdb does, with the arguments in place, in 64 and 32 bits" {
	line=$(line_of 'in the loop')
	read -ra expected < <(gdb -nx -batch -ex "file $TARGETS/journey" -ex 'break sum' -ex "break $line" \
		-ex delete -ex "file $TARGETS/journey-32" -ex 'break sum' -ex "break $line" |
		awk '/^Breakpoint/ { printf "%s ", substr($4, length($4) - 3, 3) } END { print "" }')
	for program in journey journey-32; do
		run -0 vmview stack --json --at sum --hit 2 -- "$TARGETS/$program"
		assert_json '.threads[0].frames[0] | [.pc[-3:], (.slots | map(select(.name == "x" or .name == "y").value) | sort)]' \
			"[\"${expected[0]}\",[\"11\",\"22\"]]"
		run -0 vmview step --json -n 1 --at "$line" -- "$TARGETS/$program"
		assert_json '.steps[0].pc[-3:]' "${expected[1]}"
		expected=("${expected[@]:2}")
	done
}

@test "at: finds entry, exit, an IFUNC, a reloaded plug-in, and main without symbols" {
	assert_progress 0 --at entry -- "$TARGETS/journey"
	assert_progress 99 --at exit -- "$TARGETS/journey" t
	assert_progress 50 --at strspn -- "$TARGETS/journey-32"
	assert_progress 102 --at plugin_work --hit 2 -- \
		env "$TARGETS/journey" plugin "$TARGETS/journey-plugin.so"

	main=$(nm "$TARGETS/journey" | sed -n 's/.*\(...\) T main$/\1/p')
	run -0 vmview step --json -n 1 -- "$TARGETS/journey-stripped"
	assert_json '.steps[0].pc[-3:]' "$main"
	# No symbol says where this one's exit is either.
	run -0 --separate-stderr vmview map --json --at exit -- "$TARGETS/journey-bare-32"
	assert_json '.regions | any(.role == "stack")' true
	# shellcheck disable=SC2154
	assert_equal "$stderr" total=66
}

@test "at: copies no code page, leaves randomisation on, and holds every thread" {
	stacks=()
	for source in module procfs; do
		run -0 --separate-stderr vmview map --json --source=$source --at in_worker -- \
			"$TARGETS/journey" threads
		assert_json '[.regions[] | select(.perms == "r-xp") | .anon] | unique' '[0]'
		stacks+=("$(json '.regions[] | select(.path == "[stack]") | .end')")
	done
	[[ ${stacks[0]} != "${stacks[1]}" ]]

	# The main thread may have exited by then, and three others spin.
	run -0 --separate-stderr vmview stack --brief --json --at in_worker -- \
		"$TARGETS/journey" threads-alone
	assert_json '[.threads | length >= 4, (map(.state) | unique), (map(.frames[0].function) | index("in_worker") != null)]' \
		'[true,["t"],true]'
}

@test "at: tells never reached from inlined away, and from no such place" {
	run -1 vmview map --at in_worker -- "$TARGETS/journey"
	assert_output --partial 'in_worker was never reached: journey exited with status 3 first'
	run -1 vmview map --at sum -- "$TARGETS/journey-O2"
	assert_output --partial 'sum was inlined into main'
	run -1 vmview map --at sum --hit 4 -- "$TARGETS/journey"
	assert_output --partial 'reached only 3 times, not 4'
	run -1 vmview map --at summ -- sleep infinity
	assert_output --partial 'have a function called summ'
	run -1 vmview map --at journey.c:9999 -- "$TARGETS/journey"
	assert_output --partial 'no code at or after line 9999'
	run -2 vmview map --at journey.c:x -- "$TARGETS/journey"
	run -2 vmview map -- "$TARGETS/journey"
	run -2 vmview map --at main 1
}

@test "at: a process that ends while its main thread is exiting does not hang vmview" {
	start_target vmview map --at exit -- last-out
	kill -STOP "$PID"
	wait_until in_state "$PID" T
	kill -USR1 "${FACT[pid]}"
	wait_until in_state "${FACT[pid]}" Z
	kill -CONT "$PID"
	wait_until has_gone "$PID"
	wait "$PID"
}

@test "at: the command never outlives vmview" {
	# Nobody reads this listing, so vmview blocks with the program held.
	start_process vmview step -n 1000000 -- "$TARGETS/journey" threads
	wait_until has_held_child
	kill -KILL "$PID"
	wait_until has_gone "$CHILD"
}
