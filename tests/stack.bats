#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0

load helpers

export SECRET=hunter2hunter2hunter2hunter2hunter2hunter2

# The functions of the first thread, from the innermost that is not libc's up to main.
CALLS='[.threads[0].frames[] | .function // "?" | split(".")[0]] | .[(index("pause") // -1) + 1:(index("main") // length) + 1] | join(" ")'
# The first thread's frames from pause outwards. In glibc 2.41 pause calls two helpers.
FROM_PAUSE='(.threads[0].frames | .[map(.function) | index("pause"):])'

stack() {
	run -0 --separate-stderr vmview stack "$@"
}

all_asleep() {
	local task

	for task in "/proc/$PID/task/"*; do
		in_state "${task##*/}" S || return
	done
}

# Thread by thread, the same addresses as eu-stack, and a name wherever it has one. Of a function's
# aliases each tool has its own favourite, so only the program's own names must be equal. eu-stack
# gives up at a 32-bit main, which realigns its stack; vmview must go on to the end.
assert_like_eu_stack() {
	local theirs

	wait_until all_asleep
	stack --brief --json "$PID"
	theirs=$(eu-stack -n 0 -p "$PID") || true
	assert_json --arg theirs "$theirs" --arg exe "$(readlink "/proc/$PID/exe")" '
		[$theirs | scan("TID (\\d+):|#\\d+ +0x0*(\\w+) ?(.*)")] as $rows |
		(if .threads[0].registers.eip then .threads[0].frames |= .[:-3] else . end) |
		[.threads[] | [.tid], .frames[]] as $ours |
		[range([$rows, $ours | length] | max) | {theirs: $rows[.], ours: $ours[.]} |
			select(if .theirs[0] then [.theirs[0] | tonumber] != .ours else
				"0x\(.theirs[1])" != .ours.pc or (.theirs[2] != "" and
					(.ours.function == null or (.ours.object == $exe and .ours.function != .theirs[2])))
			end)] + [.threads[].cut_short // empty]' '[]'
}

@test "backtraces equal eu-stack's: -O0 and -O2, 64 and 32 bits, a signal at a first instruction" {
	local program

	for program in frames frames-O2 frames-32 frames-32-O2 'predicaments-O2 handler 1'; do
		# shellcheck disable=SC2086
		start_target $program
		assert_like_eu_stack
	done
	assert_json "$CALLS" 'ready handler __restore_rt trap_at_once in_handler main'
	assert_json "${FROM_PAUSE}[3].method" signal
}

@test "backtraces equal eu-stack's: bash, and python3 with many threads" {
	start_target bash -c 'nest() { if (($1)); then nest $(($1 - 1)); else echo ready; read -r < <(sleep 1d); fi; }; nest 3'
	wait_until grep -q pipe_read "/proc/$PID/wchan"
	assert_like_eu_stack

	start_target python3 -uSc 'if 1:
		import _thread, time
		lock, started = _thread.allocate_lock(), []
		def work(number):
			started.append(number)
			time.sleep(1e6) if number % 2 else lock.acquire()
		lock.acquire()
		for number in range(12):
			_thread.start_new_thread(work, (number,))
		while len(started) < 12:
			time.sleep(0.01)
		print("ready")
		time.sleep(1e6)'
	wait_until grep -q '^230 ' "/proc/$PID/syscall"
	assert_like_eu_stack
	assert_json '.threads | length' 13
}

@test "frames, lines, saved registers and variables equal gdb's" {
	local program pids=() theirs ours=''

	for program in frames frames-O2 frames-32 frames-32-O2; do
		start_target "$program" argument
		pids+=("$PID")
		stack --json "$PID"
		ours+=$output
	done
	theirs=$(PIDS=${pids[*]} gdb -batch -nx -iex 'set debug-file-directory' \
		-iex 'set debuginfod enabled off' -x tests/stack-gdb.py | grep '^\[{')
	output="[${ours//\}\{/\},\{}]"
	# shellcheck disable=SC2016
	assert_json --argjson theirs "[${theirs//$'\n'/,}]" '
		map([.threads[0].frames[] | select(.line) | {pc, line, cfa,
			saved: ([.slots[] | select(.kind == "saved" or .kind == "return") | {(.name): .addr}] | add),
			variables: (.variables | map({name, addr, value}) | sort_by(.name))}]) as $ours |
		[($ours | map(length)), ([$ours, $theirs | paths(type != "object" and type != "array")] | unique[] as $path |
			[$ours, $theirs | getpath($path)] | select(.[0] != .[1]) | {$path, values: .})]' '[[3,3,3,3]]'
	# A variable's slot is where the variable is, and the slots of a frame leave no byte out.
	assert_json '[.[].threads[0].frames[] | select(.line) | . as $frame |
		(.slots | map(select(.type) | {name, addr, value}) - ($frame.variables | map({name, addr, value})))[],
		(.slots as $slots | range(1; $slots | length) | $slots[. - 1:. + 1] |
			select((.[1].addr | hex) + .[1].size != (.[0].addr | hex)))]' '[]'
	assert_json 'map([.threads[0].frames[] | select(.function == "main").slots[] | select(.kind == "canary").overwritten])' \
		'[[false],[false],[false],[false]]'
}

@test "a stripped program's canaries are where they are with its symbols" {
	local program canaries=()

	for program in frames-O2 frames-stripped; do
		start_target "$program"
		stack --json "$PID"
		# shellcheck disable=SC2016
		canaries+=("$(json '[.threads[0].frames[] | select(.object | test("/frames-")) | .cfa as $cfa |
			[.slots[] | select(.kind == "canary") | ($cfa | hex) - (.addr | hex), .overwritten]]')")
	done
	assert_regex "${canaries[0]}" '[0-9]+,false'
	assert_equal "${canaries[1]}" "${canaries[0]}"
}

@test "the drawing names slots, pointers and what lies above main, and no value of the environment" {
	start_target frames one 'two words'
	COLUMNS=120 stack "$PID"
	assert_line --index 0 --regexp "^thread $PID \(frames\): asleep in pause; CPU [01], priority 20 "
	assert_line --index 1 --regexp '^main → total → many → rest\(naps=1001\) at frames.c:[0-9]+ → pause( → __[a-z_]*cancel)*$'
	assert_line --regexp "^ ${FACT[values]: -4} rbp-[0-9]+ +│ values\[3\] +\{11, 22, 33\} "
	assert_line --regexp "│ values +${FACT[values]} .* → main's values\[0\]; came in rdi$"
	assert_line --regexp '│ small +0x.* → heap, "hello"$'
	assert_line --regexp '│ gone +0x.* → heap, FREED$'
	assert_line --regexp '│ literal +0x.* → .rodata, "a literal"$'
	assert_line --regexp '│ secret +0x.* → environment: the value of SECRET$'
	assert_line --regexp ' rbp\+16 +│ seventh +-7 .*pushed by the caller$'
	assert_line --regexp " rbp +│ saved rbp .* ◀─┤ → main's frame$"
	assert_line --regexp '│ argv\[2\] .* → "two words"$'
	assert_line --regexp '│ argc +3 '
	assert_line --regexp '│ AT_PAGESZ +4096 '
	assert_line --regexp '│ \(stale\) '
	assert_line --regexp '^ In the kernel: entry_SYSCALL_64_after_hwframe\+0x'
	assert_line ' cs  0x33: ring 3 (user mode), GDT entry 6, 64-bit code'
	refute_output --partial hunter2

	COLUMNS=80 stack --ascii "$PID"
	refute_line --regexp '.{81}|[^ -~]'
	COLUMNS=140 stack --all "$PID"
	assert_line --partial '→ "SECRET=…"'
	assert_line --regexp '─ __libc_start_call_main +libc_start_call_main.h:'
	refute_output --partial hunter2
}

@test "--at shows a leaf's red zone, pushed arguments and a first instruction" {
	local sum='.threads[0].frames[0] | (.cfa | hex) as $cfa |
		[.slots[] | select(.kind == "argument") | [.name, .value, .came_in // (.addr | hex) - $cfa]] | sort'

	stack --json --at sum --hit 2 -- "$TARGETS/frames"
	assert_json "$sum" '[["x","11","edi"],["y","22","esi"]]'
	assert_json '.threads[0] | [.capture, (.registers.rsp | hex) > (.frames[0].variables[0].addr | hex)]' '["held",true]'
	stack --json --source=procfs --at sum --hit 2 -- "$TARGETS/frames-32"
	assert_json "$sum" '[["x","11",0],["y","22",4]]'
	assert_json '[.notes, .threads[0].cs]' '[[],{"ring":3,"table":"GDT","index":4}]'
	stack --json --at sum --hit 2 -- "$TARGETS/frames-O2"
	assert_json "$CALLS" 'sum total main'
	assert_json '.threads[0].frames[0] | [.offset, (.variables[:2][] | .register, .value)]' '[0,"edi","11","esi","22"]'
	stack --json --at entry -- "$TARGETS/frames"
	assert_json '[.threads[0].frames[].function, .threads[0].cut_short, .threads[0].registers.rsp == .startup.addr]' \
		'["_start",null,true]'
}

@test "looking changes nothing: no context switch, no page, and nothing is un-shared" {
	local before child

	state() {
		grep -h ctxt_switches "/proc/$child/status"
		# Sharing of the libraries' files moves with every process that starts.
		awk '/^[0-9a-f]+-/ { anonymous = $5 == 0 && $6 != "[vdso]" } /^(Rss|Anonymous|Swap):/ ||
			(anonymous && /^(Pss|Private|Shared|Referenced)/)' "/proc/$child/smaps"
	}
	start_target predicaments-32 forked
	child=${FACT[child]}
	wait_asleep "$child"
	before=$(state)
	stack --json "$child"
	assert_equal "$(state)" "$before"
	assert_json '[.threads[0].capture, .notes, .threads[0].frames[0].function]' '["module",[],"__kernel_vsyscall"]'
	assert_json "$CALLS" 'forked main'

	stack --source=procfs "$child"
	assert_output --partial 'stopped briefly with ptrace'
	wait_asleep "$child"
	assert_equal "$(state | grep -v -e ctxt -e Referenced)" "$(grep -v -e ctxt -e Referenced <<<"$before")"
}

@test "each thread says what it waits for, from either source" {
	local source

	start_user_target predicaments locked
	wait_until all_asleep
	wait_until grep -q '^202 .* 0x2 ' "/proc/$PID/task/${FACT[first]}/syscall"
	wait_until grep -q '^202 .* 0x2 ' "/proc/$PID/task/${FACT[second]}/syscall"
	wait_until grep -q '^0 ' "/proc/$PID/task/${FACT[reader]}/syscall"
	for source in 'vmview stack' 'as_user vmview stack'; do
		# shellcheck disable=SC2086
		run -0 $source --json "$PID"
		assert_json '[.threads[].syscall.lock | select(.) | [.owner, .join, .deadlock]]' \
			"[[${FACT[first]},true,false],[${FACT[second]},false,true],[${FACT[first]},false,true]]"
		assert_json '.threads[1].syscall.lock | [.addr, .name, .word]' "[\"${FACT[second_lock]}\",\"second_lock\",2]"
		assert_json '.threads[3] | [.state, .nice, .priority, .syscall.name, .syscall.files[].path]' \
			"[\"S\",7,27,\"read\",\"$(readlink "/proc/$PID/fd/${FACT[descriptor]}")\"]"
	done
	assert_json '[.threads[0].capture, .threads[0].kernel]' '["ptrace",null]'

	wait_until all_asleep
	stack --json --brief --thread "${FACT[reader]}" "$PID"
	assert_json --rawfile theirs "/proc/$PID/task/${FACT[reader]}/stack" \
		'[$theirs | scan("] (.*)")[0]] as $calls | [(.threads | length), $calls - .threads[0].kernel, $calls != []]' '[1,[],true]'
	stack --brief "${FACT[second]}"
	assert_line --index 0 --partial "thread ${FACT[second]} "
	assert_output --partial DEADLOCK
	run -1 vmview stack --thread 1 "$PID"
	assert_output --partial 'has no live thread 1'
}

@test "a corrupt or looping stack ends the walk with a reason, and keeps the frames found" {
	start_target predicaments smashed
	stack --json "$PID"
	assert_json "$CALLS" 'ready smashed'
	assert_json '[(.threads[0].cut_short | test("0x4141414141414141.*corrupt")),
		('"$FROM_PAUSE"'[2].slots[] | select(.kind == "canary").overwritten)]' '[true,true]'

	start_target predicaments looped
	stack --brief "$PID"
	assert_line --regexp '#[35] .* looped\+'
	assert_output --regexp 'The walk ends here: .*loops'

	start_target predicaments astray
	stack --json "$PID"
	assert_json "$CALLS" 'ready set_saved_pointer astray'
	# "hunter2" in any rotation, as text or as a word.
	refute_output --regexp 'hunter2|7265746e7568|32726574'

	start_target predicaments-32 null
	stack --json --brief "$PID"
	assert_json "$CALLS" 'ready handler __kernel_sigreturn ? through_null main'
}

@test "without CFI it follows frame pointers; C++ is demangled; no file that DWARF names is opened" {
	start_target frames-no-cfi
	stack --json "$PID"
	assert_json "[${FROM_PAUSE}[1:4][] | .function, .method, .variables]" \
		'["many","frame-pointer",null,"total","frame-pointer",null,"main","frame-pointer",null]'

	start_target frames-clang
	stack --json "$PID"
	assert_json '[.threads[0].frames[].slots[] | select(.name == "letters" or .name == "name") | .addr, .value]' \
		"[\"${FACT[letters]}\",\"\\\"zzz\\\"\",\"${FACT[name]}\",\"\\\"tab\\\\t\\\"\"]"

	start_target mangled
	stack --json "$PID"
	assert_json "${FROM_PAUSE}[2] | [.function, (.variables[] | .points_at // .value)]" \
		"[\"shapes::Square<int>::wait(int const&) const\",\"main's square\",\"main::{lambda(int)#1}::operator()(int) const's scale\",\"${FACT[area]}\"]"

	start_target frames-split
	run -0 strace -f -e trace=%file,%network,process_vm_readv,ptrace vmview stack "$PID"
	assert_output --partial 'Variables have no names'
	refute_line --regexp '\.dwo|frames\.c"|process_vm_readv\(|ptrace\(|socket\(|libstdc'
}

@test "deep recursion and like threads fold, but not in JSON" {
	local source

	start_target predicaments deep 9000
	for source in module procfs; do
		stack --brief --source=$source "$PID"
		assert_line --partial '8,998 more calls of dive'
		assert_line --regexp '#900[35] .* main\+'
		refute_output --partial Unstable
	done
	stack "$PID"
	assert_output --regexp 'depth +9000 .*8,998 more calls.*depth +1 '

	start_target predicaments deep 40
	stack --json "$PID"
	assert_json '[.threads[0].frames[].variables[]? | select(.name == "depth").value | tonumber] == [range(1; 41)]' true

	start_target predicaments crowd 20
	wait_until all_asleep
	stack --brief "$PID"
	assert_equal "$(grep -c '^thread ' <<<"$output")" 20
	assert_output --partial 'in the same calls as thread'
}

@test "a running thread is read whole, and is not stopped" {
	local before

	start_target predicaments-O2 spin
	wait_until in_state "$PID" R
	before=$(grep ^voluntary "/proc/$PID/status")
	run -0 bash -c "for _ in {1..4}; do vmview stack --brief --json $PID; done"
	assert_json -s '[.[].threads[0] | [.frames[-4].function, .cut_short, .unstable]] | unique' '[["main",null,false]]'
	assert_equal "$(grep ^voluntary "/proc/$PID/status")" "$before"
}

@test "the ptrace stop fails no call, loses no signal, wakes no stopped process and waits for no stuck one" {
	start_target predicaments polling
	stack --brief --source=procfs "$PID"
	assert_line --index 0 --partial 'asleep in epoll_wait on descriptor'
	wait_asleep "$PID"
	grep -q '^232 ' "/proc/$PID/syscall"

	start_target predicaments signalled
	run -0 bash -c "for _ in {1..5}; do vmview stack --brief --source=procfs $PID || exit; done"
	advance_target
	assert_equal "${FACT[lost]}" 0

	kill -STOP "$PID"
	wait_until in_state "$PID" T
	stack --brief --source=procfs "$PID"
	assert_line --regexp ' signalled\+'
	wait_until in_state "$PID" T

	start_target predicaments-O2 stuck
	wait_until in_state "$PID" D
	stack --json --brief --source=procfs "$PID"
	assert_json '.threads[0] | [.capture, .registers.rbx, .frames[1].function, (.shortfall | test("uninterruptible"))]' \
		'["procfs",null,"stuck",true]'
	grep -q $'^TracerPid:\t0$' "/proc/$PID/status"
	stack --json --brief "$PID"
	assert_json '.threads[0] | [.state, .frames[-1].function]' '["D","_start"]'
}
