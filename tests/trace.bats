#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016,SC2034,SC2154

load helpers
load trace

ALL_PHASES='"execve","loader","libraries","relocate","initialisers","entry","constructors","main","exit"'

@test "trace: execve step by step, and every phase of a stripped program" {
	local entry main

	entry=$(readelf -h "$TARGETS/phases" | awk '/Entry/ { print $4 }')
	main=$(nm "$TARGETS/phases" | awk '$3 == "main" { print $1 }')
	trace_json -- "$TARGETS/phases-stripped" 'two words' 2 3
	assert_failure 3
	assert_trace '(first(of("map") | select(.role == "header")).start | hex) as $base |
		[of("phase").name],
		[of("phase") | select(.name == "entry" or .name == "main") | (.ip | hex) - $base],
		[of("map") | select(.phase == "execve" and .path) | .role],
		[of("map") | select(.phase == "execve" and (.role == "stack" or .object == "[vdso]")).role],
		[of("map") | select(.change == "protect") | .role + " " + .phase],
		(first(of("fault")) | [.role, .on_behalf, .syscall]),
		of("exec").command, (last | [.lost, .gap])' \
		"[$ALL_PHASES]
[$((entry)),$((16#$main))]
[\"header\",\"text\",\"rodata\",\"data\",\"header\",\"text\",\"rodata\",\"data\"]
[\"stack\",\"vdso\"]
[\"relro relocate\",\"relro relocate\",\"relro relocate\"]
[\"stack\",true,\"execve\"]
$TARGETS/phases-stripped 'two words' 2 3
[0,0]"
}

@test "trace: 32-bit and static programs take each fault in its phase" {
	local own='[of("fault") | select(.symbol // "" | startswith("in_")) | .symbol + " " + .phase]'
	local expected='"in_constructor constructors","in_main main","in_exit exit"'

	trace_json -- "$TARGETS/phases-32"
	assert_trace "$own"', [of("phase").name], ([of("syscall") | select(.abi == 32).name] |
		contains(["mmap2", "set_thread_area"]))' \
		"[\"in_preinit initialisers\",$expected]"$'\n'"[$ALL_PHASES]"$'\n'true
	trace_json -- "$TARGETS/phases-static"
	assert_trace "$own"', [of("phase").name]' \
		"[$expected]"$'\n["execve","entry","constructors","main","exit"]'
}

@test "trace: marking the phases changes no fault" {
	# With addresses fixed, a program that is exec'd later, and so has no breakpoints, is the same.
	local faults='[of("fault") | select(.comm == "phases" and .mode == "user") | .addr, .cause]'
	local marked

	cp "$TARGETS/phases" /dev/shm
	TRACE=$BATS_TEST_TMPDIR/trace.json
	setarch -R vmview trace --json -o "$TRACE" -- /dev/shm/phases
	marked=$(jq -sc 'def of($type): .[] | select(.type == $type);'"$faults" "$TRACE")
	setarch -R vmview trace --json -o "$TRACE" -- env /dev/shm/phases
	rm /dev/shm/phases
	assert_trace "$faults" "$marked"
}

@test "trace: totals are getrusage's for python3, gcc and a pipeline" {
	cd "$BATS_TEST_TMPDIR"
	echo 'int main(void) { return 0; }' >empty.c
	trace_json -e fault,phase,fork -- "$TARGETS/rusage" usage sh -c \
		'/usr/bin/python3 -c pass && gcc -c empty.c && echo a | cat | wc -l'
	assert_success
	assert_trace '.[0].pid as $top | [counted | select(.pid != $top) | .major] |
		[map(select(not)), map(select(.)) | length]' "$(<usage)"
	assert_trace '[(last | .lost, .gap, .tasks_checked >= 8)],
		[of("phase") | select(.comm == "cc1").name | select(test("execve|loader|entry"))]' \
		$'[0,0,true]\n["execve","loader","entry"]'
}

@test "trace: real stripped programs reach main" {
	trace_json -e phase -- /usr/bin/python3 -S -c pass
	assert_trace '[of("phase").name], last.gap' "[$ALL_PHASES]"$'\n0'
	trace_json -e phase -- gcc -dumpversion
	assert_trace '[of("phase").name], last.gap' "[$ALL_PHASES]"$'\n0'
}

@test "trace: system calls are strace's, in order" {
	local names

	run -2 strace -qq -o "$BATS_TEST_TMPDIR/calls" /bin/ls -ld /etc /none
	names=$(sed -nE 's/^([a-z_0-9]+)\(.*/\1/p' "$BATS_TEST_TMPDIR/calls" | paste -sd' ')
	trace_json -- /bin/ls -ld /etc /none
	assert_failure 2
	assert_trace '([of("syscall").name] | join(" ")),
		(first(of("syscall") | select(.name == "openat")) | [.args, .ret > 2, .errno, .abi, .ns > 0]),
		(first(of("syscall") | select(.name == "mmap")) | .args[2:] + [.ret[:2]]),
		(first(of("syscall") | select(.args[1] == "/none")) | [.ret, .errno])' \
		"$names"'
[["AT_FDCWD","/etc/ld.so.cache","O_RDONLY|O_CLOEXEC"],true,null,64,true]
["PROT_READ|PROT_WRITE","MAP_PRIVATE|MAP_ANONYMOUS",-1,"0x0","0x"]
[-2,"ENOENT"]'
}

@test "trace: every way to start a program, in a pid namespace" {
	local script=$BATS_TEST_TMPDIR/script

	printf '#!/bin/sh\n' >"$script"
	chmod +x "$script"
	TRACE=$BATS_TEST_TMPDIR/trace.json
	run -0 unshare -pf --mount-proc vmview trace --json -o "$TRACE" -- \
		"$TARGETS/spawns" /bin/true "$script" "$TARGETS/phases-32"
	assert_trace '.[0].pid as $top | $top,
		[of("exec").command | split("[ /]"; null) | last][1:],
		([of("phase") | select(.name == "entry")] | length),
		first(of("syscall") | select(.phase == "main")).args[1],
		(first(of("syscall") | select(.abi == 32)) | [.name, .ret == $top]),
		[of("syscall") | select(.name | test("execve")) | .errno // .name],
		[of("fault") | select(.symbol == "after_vfork" and .function == "main") | .pid == $top],
		(last(of("exec")) | [.pid, .tid] == [$top, $top]),
		([of("fault") | select(.role == "unmapped")] | length)' \
		"${output#pid=}"'
["posix_spawn","script","phases-32","fexecve","thread"]
6
/none
["getpid",true]
["execve","ENOENT","execve","execve","execve","execveat","execve"]
[true]
true
0'
	assert_exact
}

@test "trace: 8 threads under full preemption lose nothing" {
	local choices

	read -r choices </sys/kernel/debug/sched/preempt
	choices=${choices#*(}
	changed_settings=("/sys/kernel/debug/sched/preempt=${choices%)*}")
	echo full >/sys/kernel/debug/sched/preempt
	trace_json --by syscall -- "$TARGETS/storm" churn 8 200
	assert_success
	assert_trace 'last | [.lost, .gap, .tasks_checked, .causes["demand-zero"] >= 8 * 200 * 8,
		(.ranking[] | select(.name == "getppid").syscalls)]' '[0,0,8,true,1600]'
}

@test "trace: a reader that takes nothing until the command has ended loses nothing" {
	local finished=$BATS_TEST_TMPDIR/finished

	mkfifo "$finished"
	# The kernel's buffer holds under half of it.
	run -0 bash -c 'vmview trace --buffer 2 -e fault -- "$0" faults 1 70000 2>&1 >"$1" |
		{ read -r <"$1" && grep -E "by touch storm.c|Events lost" | sed -n "\$=;\$p"; }' \
		"$TARGETS/storm" "$finished"
	assert_line --index 0 70001
	assert_line --index 1 --partial 'Events lost 0.'
}

@test "trace -p: follows threads that were there before, until they end" {
	local trace=$BATS_TEST_TMPDIR/trace.json tracer

	STORM_WAIT=1 start_target storm faults 3 50
	vmview trace --json -o "$trace" -p "$PID" 3>&- &
	tracer=$!
	wait_until test -s "$trace"
	kill -USR1 "$PID"
	wait "$tracer"
	TRACE=$trace assert_trace '[of("fault") | select(.function == "touch")] |
		[(group_by(.tid) | map(length)), (map(.pid) | unique), (map(.phase) | unique)]' \
		"[[50,50,50],[$PID],[\"running\"]]"
	TRACE=$trace assert_exact
}

@test "trace: Ctrl-C prints the summary and leaves the process be" {
	local trace=$BATS_TEST_TMPDIR/trace tracer

	STORM_WAIT=1 start_target storm calls 1 1
	vmview trace -o "$trace" -p "$PID" 3>&- &
	tracer=$!
	wait_until test -s "$trace"
	kill -INT "$tracer"
	wait "$tracer"
	grep -q '^0 page faults' "$trace"
	in_state "$PID" S
}

@test "trace: killed while it holds the command, it leaves no probe and nothing stopped" {
	local recording=$BATS_TEST_TMPDIR/recording

	# The command waits in a constructor, on its way to the breakpoint at main.
	PHASES_WAIT=1 start_target vmview trace --summary --record "$recording" -- phases
	run -0 grep TracerPid "/proc/${FACT[pid]}/status"
	refute_output --regexp '[[:space:]]0$'
	wait_until grep -q in_constructor "$recording"
	kill -KILL "$PID"
	wait_until probes_are_gone
	kill -USR1 "${FACT[pid]}"
	run -0 cat <&"${target_output[$PID]}"
	assert_output finished
	run -0 vmview report --json --summary "$recording"
	assert_json '[.truncated, .lost, .phases[-1].name]' '[true,null,"constructors"]'
}

@test "trace: what cannot work gets one line" {
	run -1 vmview trace -- no-such-command
	assert_output 'vmview: no-such-command: command not found'
	run -1 as_user vmview trace -- /bin/true
	assert_output --regexp '^vmview: tracing needs root[^'$'\n'']*$'
	run -1 unshare -m sh -c 'mount -t tmpfs none /sys/kernel/btf && vmview trace -- /bin/true'
	assert_output --regexp "^vmview: tracing needs the kernel's BTF[^"$'\n'']*$'
	run -1 vmview trace -p 999999
	assert_equal "${#lines[@]}" 1
	run -2 vmview trace -e fault ls -l
	assert_output --partial 'put -- before it'
	run -2 vmview trace -o "$BATS_TEST_TMPDIR/one" --record "$BATS_TEST_TMPDIR/./one" -- /bin/true
	assert_output --partial 'need a file each'
	run -2 vmview trace --by colour -- /bin/true
	printf '#!/no/shell\n' >"$BATS_TEST_TMPDIR/script"
	chmod +x "$BATS_TEST_TMPDIR/script"
	run -1 vmview trace -- "$BATS_TEST_TMPDIR/script"
	assert_output --regexp '^vmview: cannot run .*interpreter[^'$'\n'']*$'
}

@test "trace: a recording that fills the disk opens up to its last whole record" {
	local disk=$BATS_TEST_TMPDIR/disk

	mkdir "$disk"
	run unshare -m sh -c 'mount -t tmpfs -o size=8k none "$0"
		vmview trace --summary --record "$0/full" -- "$1" faults 1 1000; echo "status $?"
		vmview report --summary "$0/full"' "$disk" "$TARGETS/storm"
	assert_line "vmview: cannot write $disk/full: No space left on device"
	assert_line 'status 1'
	assert_line --partial 'The recording was cut short'
	assert_line --regexp '^[0-9]{2,3} page faults'
}
