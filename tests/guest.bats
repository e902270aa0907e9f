#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The guest is the machine that the other tests take it for.

load helpers

@test "the guest has the paging levels asked for, two CPUs, two nodes, swap and a disk" {
	assert_equal "$(grep -cw la57 /proc/cpuinfo)" $((VMVIEW_LEVELS == 5 ? 2 : 0))
	assert_equal "$(</sys/devices/system/cpu/online)" 0-1
	assert_equal "$(</sys/devices/system/node/online)" 0-1
	assert_regex "$(</proc/swaps)" zram0
	assert_equal "$(stat -f -c %T "$BATS_TEST_TMPDIR")" ext2/ext3
}

@test "an unprivileged target states its facts, and ends with its children" {
	start_user_target sh -c 'sleep 1000 & echo child=$!; echo user=$(id -un); echo ready; wait'
	assert_equal "${FACT[user]}" student
	wait_asleep "${FACT[child]}"
	stop_targets
	wait_until test ! -e "/proc/${FACT[child]}"
	assert [ ! -e "/proc/$PID" ]
}

@test "a JSON assertion fails on a wrong value and on a broken filter" {
	run echo '{"start": "0x1000", "end": "0x2A00"}'
	assert_json '[holds("0x29ff", "0x2a00"), (."end" | hex)]' '[true,false,10752]'
	refute assert_json .start 0x2000
	refute assert_json '.start |' ''
}

@test "the runner knows each kind of kernel report from an ordinary message" {
	local faults=(
		'BUG: KASAN: slab-use-after-free in query_fetch+0x1c/0x2d0 [vmview]'
		'BUG: sleeping function called from invalid context at kernel/locking/rwsem.c:1523'
		'BUG kmalloc-64 (Not tainted): Poison overwritten'
		'WARNING: CPU: 1 PID: 9 at mm/gup.c:10 follow+0x1/0x2'
		'WARNING: mm/gup.c:10 at follow+0x1/0x2, CPU#1: cat/9'
		'WARNING: possible circular locking dependency detected'
		'INFO: task cat:9 blocked for more than 120 seconds.'
		'rcu: INFO: rcu_preempt detected stalls on CPUs/tasks:'
		'watchdog: BUG: soft lockup - CPU#0 stuck for 22s! [cat:9]'
		'unreferenced object 0xffff888104d2a000 (size 64):'
		'pagealloc: memory corruption'
	) harmless=(
		'vmview: loading out-of-tree module taints kernel.'
		'RETBleed: WARNING: Spectre v2 mitigation leaves CPU vulnerable to RETBleed attacks'
	)

	run -0 grep -Ef tests/guest/reports <(printf '[    1.000000] %s\n' "${faults[@]}" "${harmless[@]}")
	assert_equal "${lines[*]#*] }" "${faults[*]}"
}
