#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Files that change under vmview, output that cannot be written, and what people type.

load helpers

# A directory for shifty, with a /dev/zero that may be mapped as code.
enter_new_directory() {
	mkdir -m 777 "/scratch/shifty.$$.$1"
	cd "/scratch/shifty.$$.$1" || return
	mknod -m 666 zero c 1 5
}

teardown() {
	clean_up
	rm -rf "/scratch/shifty.$$".*
}

# A hang ends in SIGKILL, and reading what a file claims to hold in an abort or a failure.
bounded() {
	timeout -s KILL 120 prlimit --as=$((1 << 30)) "$@"
}

@test "a FIFO, a device, or a truncated or vast file behind a mapping stops no command" {
	local command addresses

	enter_new_directory live
	start_user_target shifty
	addresses=("${FACT[fifo]}" "${FACT[endless]}" "${FACT[symbols]}" "${FACT[sections]}" "${FACT[device]}"
		"${FACT[data]}" "${FACT[cut]}")
	for command in pages stack heap 'link --all' cow 'save -o snapshot' 'watch --poll -n 1'; do
		# shellcheck disable=SC2086
		run -0 bounded vmview $command "$PID"
	done
	run -0 bounded vmview addr --brief --json "$PID" "${addresses[@]}"
	assert_json '[.addresses[].symbol]' '["zlibVersion","zlibVersion",null,null,null,null,null]'
	assert_output --regexp '/symbols are unknown: it is corrupt, or past the limit'
	assert_output --regexp '/sections are unknown: it has more than the limit'
	assert_output --regexp '/cut are unknown: [^"]*truncated'

	# Without root, a file is found by its path.
	run -0 bounded "${AS_USER[@]}" vmview addr --brief --json "$PID" "${addresses[@]}"
	assert_json '[.addresses[].symbol] | unique' '[null]'
	assert_output --regexp '/fifo are unknown: the file was deleted or replaced'
	run -0 bounded "${AS_USER[@]}" vmview link --all "$PID"
}

@test "nor does it stop a command that runs the program" {
	enter_new_directory why
	run -135 bounded vmview why -- "$TARGETS/shifty" crash
	assert_output --partial SIGBUS
	enter_new_directory trace
	run -135 timeout -s KILL 120 vmview trace -e fault -- "$TARGETS/shifty" crash
	assert_line --regexp 'bus .*cut'
}

@test "a symbol or a DWARF tree that would take for ever to follow is left as it is" {
	start_target tangled
	run -0 bounded vmview stack --brief --json "$PID"
	assert_json '[.threads[0].frames[].function | strings | select(test("^(_Z|main)")) | .[:6]]' '["_Z1f1A","main"]'
	run -1 bounded vmview --at absent -- "$TARGETS/tangled" </dev/null
	assert_output --partial 'a function called absent'
}

@test "a full disk or a closed pipe is an error, and leaves no part of a file" {
	local closed

	start_target layout
	cd "$BATS_TEST_TMPDIR"
	exec {closed}> >(:)
	wait $!
	run -1 env --default-signal=PIPE bash -c "vmview save $PID -o /dev/stdout >&$closed"
	assert_output 'vmview: cannot write /dev/stdout: Broken pipe'
	# Like any filter, a command that only prints ends quietly, as under "| head".
	run -141 env --default-signal=PIPE bash -c "vmview $PID >&$closed"
	assert_output ''
	exec {closed}>&-

	run -1 prlimit --fsize=4096 vmview save "$PID" -o small
	assert_output --partial 'File too large'
	run -1 vmview save "$PID" -o /dev/full
	assert_output --partial 'No space left on device'
	run -1 vmview report "$OLDPWD/tests/fixtures/phases-v1.trace" -o /dev/full
	assert_output --partial 'No space left on device'
	assert_equal "$(echo small*)" 'small*'
}

@test "letter case, 0x and a DOS line end change no argument's meaning" {
	local fixture=tests/fixtures/format-1.vms clean

	clean=$(vmview pages --from $fixture 55c144f3f000-55c144f41000)
	assert_equal "$(vmview pages --from $fixture $'0X55C144F3F000-0x55c144F41000\r')" "$clean"
	assert_equal "$(vmview pages 55c144f3f000-55c144f41000 --from $fixture$'\r')" "$clean"
	assert_equal "$(vmview pages --from $fixture $'Stack\r')" "$(vmview pages --from $fixture stack)"
	start_target layout
	run -0 vmview " $PID"$'\r' --source=PROCFS $'--json\r'
	assert_json '[.pid, .source]' "[$PID,\"procfs\"]"
	run -2 vmview 0x10
	assert_output --partial "'0x10' is not a pid"
	run -2 vmview $(((1 << 32) + PID))
	assert_output --partial 'is not a pid'
}

@test "random seeks and reads on the module's files get documented errors, and spoil no answer" {
	"$TARGETS/module-fuzz" 2 5000
}
