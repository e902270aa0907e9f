#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The module's captures of threads, with no help from the command.

load helpers

# capture HOW BITS: leaves in $syscall_line what the capture says of the syscall.
capture() {
	local report

	report=$("$TARGETS/module-capture" "$1" "${FACT[worker]}" "${FACT[slot]}")
	assert_equal "${report%$'\n'*}" \
		"bits=$2 frame=${FACT[frame]} return=${FACT[return]} tls=${FACT[tls]}"
	syscall_line=${report#*$'\n'}
}

@test "stack agrees with a sleeping thread and /proc, and does not wake it" {
	local worker status text call expected register value=1

	start_target module-thread sleep
	worker=${FACT[worker]}
	wait_asleep "$worker"
	# This waits until the thread is off its CPU.
	read -ra call <"/proc/$worker/syscall"
	status=$(grep ctxt "/proc/$worker/status")
	text=$(sed -n "s/^$PID $worker //p" /sys/kernel/debug/vmview/stack)

	[[ $status =~ ([0-9]+)[^0-9]+([0-9]+) ]]
	expected="switches=$((BASH_REMATCH[1] + BASH_REMATCH[2])) - module-thread"
	assert_regex "$text" "^thread state=S cpu=[01] $expected"
	for register in rdi rsi rdx r10 r8 r9 rsp rip; do
		assert_regex "$text" " $register=${call[value++]#0x} "
	done
	assert_regex "$text" " rbp=${FACT[frame]} rbx=1 .* orig_rax=$(printf %x "${call[0]}") "
	assert_regex "$text" " cs=33 .* fs_base=${FACT[tls]} "
	# loop, descend three times, and work.
	assert_regex "$text" $'\n'"frame at=${FACT[frame]} return=${FACT[return]}("$'\nframe [^\n]*){4}'

	# /proc leaves out the scheduler's own frames.
	expected=$(<"/proc/$worker/stack")
	assert_regex "$expected" pause
	assert_equal "${text: -${#expected}-$(grep -c . <<<"$expected")}" "${expected//\[<0>\]/kernel}"

	capture anyhow 64
	assert_equal "$(grep ctxt "/proc/$worker/status")" "$status"
}

@test "a running thread is captured at one moment, in user mode, in a syscall or between naps" {
	start_target module-thread spin
	capture running 64
	assert_equal "$syscall_line" 'syscall=-1 '
	kill -STOP "$PID"
	wait_until in_state "${FACT[worker]}" T
	capture anyhow 64
	stop_targets

	start_target module-thread syscalls
	capture in-syscall 64
	assert_regex "$syscall_line" "^syscall=${FACT[syscall]} entry_SYSCALL_64"
	stop_targets

	start_target module-thread naps
	capture running 64
}

@test "so is a 32-bit thread, asleep or running" {
	start_target module-thread-32 sleep
	wait_asleep "${FACT[worker]}"
	capture anyhow 32
	assert_regex "$syscall_line" "^syscall=${FACT[syscall]} \(i386\) [a-zA-Z0-9_]*(int80|INT80)"

	start_target module-thread-32 spin
	capture running 32
}

@test "1,000 threads are all listed, and 30,000 frames reached while the thread stands still" {
	local expected

	start_target module-thread sleep 30000 1000
	wait_asleep "${FACT[worker]}"
	expected=$(ls -U "/proc/$PID/task")
	assert_equal "$("$TARGETS/module-capture" threads "$PID")" "$expected"
	assert_equal "$("$TARGETS/module-capture" deep "${FACT[worker]}")" 30000

	# The teardown would look through every thread for children.
	kill -KILL "$PID"
	wait "$PID" || true
}
