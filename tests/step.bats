# SPDX-License-Identifier: GPL-2.0

load helpers
load terminal

teardown() {
	end_terminal
	clean_up
}

@test "step: the path and the results are gdb's" {
	cat >"$BATS_TEST_TMPDIR/script" <<-'EOF'
		break *total
		run
		set $steps = 60
		while $steps--
			stepi
			printf "at %d %d %d\n", (long)$pc - (long)&total, $eax < 100 && $eax >= 0 ? $eax : -1, $eflags & 0xc1
		end
	EOF
	expected=$(gdb -nx -batch -iex 'set auto-solib-add off' -iex 'set debug-file-directory' -x "$BATS_TEST_TMPDIR/script" \
		"$TARGETS/journey" | grep '^at ')
	run -0 vmview step --json --at total -n 60 -- "$TARGETS/journey"
	# Carry, zero and sign all start clear, and rax starts as a pointer.
	# shellcheck disable=SC2016
	assert_json '(.steps[0].pc | hex) as $total |
		foreach .steps[] as $step ({rax: "0xff"}; . + $step.registers + $step.flags;
			"at \(($step.next | hex) - $total) \(.rax | hex | if . < 100 then . else -1 end) \(
			[if .CF then 1 else 0 end, if .ZF then 64 else 0 end, if .SF then 128 else 0 end] | add)")' \
		"$expected"
	assert_json 'first(.steps[] | select(.mnemonic == "call")) as $call | first(.steps[] | select(.mnemonic == "ret")) |
		[$call.memory[0] | .access, .name[:15]] + [.memory[0].access, .memory[0].addr == $call.memory[0].addr, .next == $call.memory[0].value]' \
		'["push","return to total","pop",true,true]'
}

@test "step: the bytes are objdump's, and each branch goes the way that its reason says" {
	for program in walk walk-32; do
		run -0 vmview step --json --at branches -- "$TARGETS/$program"
		assert_json '[.steps[] | select(.function == "branches") | "\(.pc[-3:]) \(.bytes) \(.mnemonic)"] | unique[]' \
			"$(objdump -w -M intel --disassemble=branches "$TARGETS/$program" | awk -F '\t' '
				NF == 3 { gsub(/[ :]/, "", $1); gsub(/ /, "", $2); sub(/ .*/, "", $3)
					print substr($1, length($1) - 2), $2, $3 }' | sort)"
		assert_json '[.steps[] | select(.class == "branch")] |
			[all(.taken == ((.next | hex) != (.pc | hex) + (.bytes | length / 2))),
			 (map([.mnemonic, .taken]) | unique | length)]' '[true,32]'
		assert_json '[(.steps | all(.bytes == (.fields | add))), (.steps | map(select(.mnemonic == "jl"))[2].why)]' \
			"[true,\"-1 < 2, so SF=1 OF=0 ('less' needs SF!=OF)\"]"
	done
}

@test "step: the listing follows repeats, system calls, signals and the exit" {
	run -0 as_user vmview step --ascii --at events -n 200 -- "$TARGETS/walk"
	assert_line --regexp '^walk\.c:[0-9]+  syscall\(SYS_kill'
	assert_line --regexp '^  \+0 +push rbp +transfer +op:55$'
	assert_line --regexp '^  \+1 +mov rbp,rsp +transfer +rex:48 op:89 modrm:e5$'
	assert_output --regexp 'ran all its repeats.*rcx=0.*kill\(\) = 0.*SIGUSR1 arrived.*wrote 10 to caught.*rt_sigreturn.*exit_group.*exited with status 5'

	run -0 vmview step --over --json -o "$BATS_TEST_TMPDIR/steps" --at factorial --finish -- "$TARGETS/walk-32"
	assert_output factorial=24
	output=$(<"$BATS_TEST_TMPDIR/steps")
	assert_json '[(.steps | map(select(.assembly == "call factorial") | .registers.eax)), .steps[-1].mnemonic]' '[["0x6"],"ret"]'
}

@test "step: keys go in, over, out and back, and the terminal is left as it was" {
	cat >"$BATS_TEST_TMPDIR/session" <<-EOF
		trap : INT
		before=\$(stty -g)
		for round in 1 2; do
			vmview step --at factorial -- "$TARGETS/walk"
			[[ \$(stty -g) == "\$before" ]] && echo "restored \$round"
			read -r
		done
	EOF
	terminal new-session -d -x 80 -y 24 bash "$BATS_TEST_TMPDIR/session"
	wait_until screen_has 'step 0 '
	press s 'step 1 '
	assert_output --regexp 'sp▶[0-9a-f]{3} saved rbp'
	assert_output --partial 'return to main+'
	press nnnnnnnnn 'step 10 '
	assert_output --regexp 'ran the whole call.*rax\*6 '
	press o 'step 11 '
	assert_output --regexp '── main.*rax\*24 '
	press b 'step 10 of 11'
	assert_output --partial 'rax*6 '
	press q 'restored 1'
	refute_output --partial registers
	press Enter 'step 0 '
	press C-c 'restored 2'
	refute_output --partial registers
}
