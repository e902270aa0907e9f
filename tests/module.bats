#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The module's files, with no help from the command.

load helpers
load pages

lines_of() {
	grep "^$1 " "$DEBUGFS/$2"
}

# assert_true_of PID [PICTURE]...
assert_true_of() {
	assert_same_vmas "$(smaps_as_layout "$1")" "$(lines_of "$1" layout)"
	lines_of "$1" pages | "$TARGETS/check-frames" "$@"
}

@test "layout and pages equal smaps, pagemap and the target's word, for every kind of page" {
	local name pictures=()

	start_page_kinds
	for name in "${!FACT[@]}"; do
		[[ $name != picture_* ]] || pictures+=("${FACT[$name]}")
	done
	assert [ "${#pictures[@]}" -ge 21 ]
	[[ $VMVIEW_KERNEL != newest ]] || assert [ -n "${FACT[guard]}" ]
	assert_true_of "$PID" "${pictures[@]}"
	assert_true_of "${FACT[child]}"
}

@test "layout, pages and tasks are true of bash" {
	local stat expected

	hold_pages_still
	start_bash_alone
	assert_true_of "$PID"

	read -ra stat <"/proc/$PID/stat"
	printf -v expected '^%d text=%x-%x data=%x-%x heap=%x-[0-9a-f]+ mmap=[0-9a-f]+ stack=%x ' \
		"$PID" "${stat[@]:25:2}" "${stat[@]:44:3}" "${stat[27]}"
	[[ $(<"/proc/$PID/status") =~ VmPTE:[^0-9]*([0-9]+) ]]
	expected+="tables=${BASH_REMATCH[1]} ld-linux-x86-64\$"
	assert_regex "$(lines_of "$PID" tasks)" "$expected"
}

@test "names are escaped, and a process is served after its main thread has exited" {
	local names=(plain $'a b\n\e[1m\\\xff字' 'kept (deleted)' removed) name

	cd "$BATS_TEST_TMPDIR"
	for name in "${names[@]}"; do
		echo >"$name"
	done
	start_target module-files "${names[@]}" /etc/passwd
	rm removed
	wait_until in_state "$PID" Z

	# The addresses, devices and inodes; /etc is on overlayfs.
	lines_of "$PID" layout >vmas
	diff <(cut -d' ' -f1-5 "/proc/${FACT[worker]}/maps") <(cut -d' ' -f2-6 vmas)
	assert_equal "$(grep -c " $PWD/plain\$" vmas)" 300
	output=$(cut -d' ' -f16- vmas)$'\n'
	assert_output --partial "$PWD/"'a\040b\012\033[1m\134\377\345\255\227'$'\n'
	assert_output --partial "$PWD/"'kept\040(deleted)'$'\n'
	assert_output --partial "$PWD/removed (deleted)"$'\n'
	assert_output --partial $'\n/etc/passwd\n'
}

@test "text starts again after a seek, says when a process is gone, and uses the reader's pids" {
	local file line

	start_target module-files /etc/passwd
	exec {file}<"$DEBUGFS/layout"
	python3 -IS - "$PID" "$file" <<-'EOF'
		import os, sys
		pid, fd = map(int, sys.argv[1:])
		first = os.read(fd, 30)
		os.lseek(fd, 1 << 40, os.SEEK_SET)
		assert os.read(fd, 30) == b""
		os.lseek(fd, 0, os.SEEK_SET)
		assert os.read(fd, 30) == first
		while b"/etc/passwd" not in os.read(fd, 512):
		    pass
	EOF
	stop_targets
	assert grep -qx "$PID gone" <&"$file"
	exec {file}<&-

	line=$(unshare --pid --fork cat "$DEBUGFS/tasks")
	assert_regex "$line" '^1 text=[^'$'\n'']* cat$'
}

@test "bad seeks, no such process, a kernel thread and a zombie each get their own error" {
	"$TARGETS/module-cases" bad-requests
}

@test "a process that exits or execs during a walk ends it with ESTALE" {
	"$TARGETS/module-cases" exit-and-exec
}

@test "two readers do not disturb each other" {
	"$TARGETS/module-cases" two-readers
}

@test "records stay in order and add up while the target remaps, or its pages migrate" {
	"$TARGETS/module-cases" changing-target
	"$TARGETS/module-cases" migration
}

@test "memory gives what is in RAM, and neither absent nor protected pages" {
	"$TARGETS/module-cases" read-memory
}

is_in_use() {
	(($(</sys/module/vmview/refcnt) > 0))
}

@test "an open file holds rmmod off, and a killed reader lets go" {
	local file

	exec {file}<"$DEBUGFS/records"
	run -1 rmmod vmview
	assert_output --partial 'in use'
	exec {file}<&-

	# grep reads on and on, so the signal most likely finds it in the module.
	start_process bash -c "exec grep -q no-such-line $DEBUGFS/pages{,,,,,,,,,}{,,,,,,,,,}{,,,,,,,,,}"
	wait_until is_in_use
	stop_targets
	rmmod vmview
	assert [ ! -e "$DEBUGFS" ]
	insmod "$VMVIEW_MODULE"
	assert_regex "$(lines_of 1 tasks)" '^1 text='
}
