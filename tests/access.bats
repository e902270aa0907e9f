# SPDX-License-Identifier: GPL-2.0
# Who may read the module, and what nobody is given.

load helpers
load pages

teardown() {
	chmod 700 "${DEBUGFS%/*}"
	chmod 400 "$DEBUGFS"/*
	clean_up
}

@test "access: only both capabilities open, read or seek, whatever the modes and whoever opened" {
	local who

	assert_equal "$(stat -c %a "$DEBUGFS"/*)" $'400\n400\n400\n400\n400\n400'
	chmod 777 "${DEBUGFS%/*}" "$DEBUGFS"/*
	for who in root user-with-both; do
		run -0 "$TARGETS/module-access" $who
		assert_output 'open=ok read=ok seek=ok'
	done
	for who in user namespace-root root-without-admin root-without-ptrace; do
		run -0 "$TARGETS/module-access" $who
		assert_output 'open=EPERM read=EPERM seek=EPERM'
	done

	run -1 setpriv --bounding-set -sys_ptrace vmview --source=module $$
	assert_output --partial 'needs CAP_SYS_ADMIN and CAP_SYS_PTRACE'
}

@test "access: records and text hold no stale byte and no kernel address" {
	start_target module-thread sleep
	wait_asleep "${FACT[worker]}"
	"$TARGETS/module-hygiene" "$PID"

	run -0 grep -h "^$PID " "$DEBUGFS"/{tasks,layout,pages,stack}
	assert_output --partial ' kernel schedule+0x'
	# Small negative numbers are results of system calls.
	output=${output//ffffffffff??????/}
	refute_output --regexp 'ff[0-9a-f]{14}'
}

@test "access: secret and device memory is listed but never read, by the module or through /proc" {
	local source vvar

	start_target secrets
	vvar=$(awk -F- '/\[vvar\]/ { print "0x" $1 }' "/proc/$PID/maps")
	# The kernel itself would hand the device's bytes over.
	run -0 dd if="/proc/$PID/mem" bs=1 skip=$((FACT['device'])) count=16 status=none
	assert_output in-device-memory
	"$TARGETS/module-cases" unreadable "$PID" "${FACT[secret]}" "${FACT[device]}" "$vvar"

	for source in module procfs; do
		run -0 vmview addr --json --brief --source=$source "$PID" \
			"${FACT[ordinary]}" "${FACT[secret]}" "${FACT[device]}" "$vvar"
		assert_json '[.addresses[] | .bytes[:6]], [.addresses[:3][].state]' \
			'["696e2d",null,null,null]'$'\n''["file","file","file"]'

		run -0 vmview stack --json --source=$source "$PID"
		assert_output --partial '\"in-ordinary-memory'
		assert_output --partial stack-in-ordinary-memory
		refute_output --regexp 'in-(secret|device)'
	done
}
