# SPDX-License-Identifier: GPL-2.0

load helpers
load terminal

setup() {
	skip_tracing_helpers
	WORK=$(as_user mktemp -d)
}

teardown() {
	[[ $(</proc/swaps) == *zram0* ]] || swapon /dev/zram0
	end_terminal
	rm -rf "$WORK"
	clean_up
}

# Under sudo, and with the settings that a lab has to pin all against it.
lab_in_odd_surroundings() {
	ulimit -s unlimited
	SUDO_UID=4242 LD_BIND_NOW=1 MALLOC_ARENA_MAX=1 vmview lab "$@"
}

# passes_until_changed NAME: as JSON it passes; with its program changed, as text, it fails.
passes_until_changed() {
	local lab claim

	run -0 lab_in_odd_surroundings --json "$1"
	assert_json '[.result, .failed, .left_out, .held > 5,
		.held == ([.items[] | select(.holds)] | length),
		[.items[] | select((.command // "" | startswith("vmview")) and .output == []).command]]' \
		'["passed",0,0,true,true,[]]'

	while IFS='|' read -r lab _ _ claim && [[ $lab != "$1" ]]; do :; done <tests/fixtures/lab-changes
	COLUMNS=80 run -1 vmview lab --ascii "$TARGETS/changed-labs/$1"
	assert_output --partial "x NOT SO: ${claim:?}"
	assert_regex "${lines[-1]}" "^$1: [0-9]+ of [0-9]+ predictions did not hold"
	refute_output --partial '\xe2'
}

@test "lab --list: every lab, in the order of the course" {
	run -0 vmview lab --list
	assert_equal "${lines[*]%% *}" "$(sed -n 's/|.*//p' tests/fixtures/lab-changes | xargs)"
	run -0 vmview lab --json
	assert_json '[(.labs | length), .labs[12].name, all(.labs[]; .about != "")]' '[17,"cow",true]'
}

@test "lab layout" {
	passes_until_changed layout
}

@test "lab sections" {
	passes_until_changed sections
}

@test "lab instructions" {
	passes_until_changed instructions
}

@test "lab frames" {
	passes_until_changed frames
}

@test "lab overflow" {
	passes_until_changed overflow
}

@test "lab translate" {
	passes_until_changed translate
}

@test "lab demand-paging" {
	passes_until_changed demand-paging
}

@test "lab swap" {
	passes_until_changed swap
}

@test "lab loading" {
	passes_until_changed loading
}

@test "lab static-linking" {
	passes_until_changed static-linking
}

@test "lab lazy-binding" {
	passes_until_changed lazy-binding
}

@test "lab shared-library" {
	passes_until_changed shared-library
}

@test "lab cow" {
	passes_until_changed cow
}

@test "lab heap" {
	passes_until_changed heap
}

@test "lab threads" {
	passes_until_changed threads
}

@test "lab startup" {
	passes_until_changed startup
}

@test "lab syscalls" {
	passes_until_changed syscalls
}

@test "lab: without root, a lab or a step says what it needs" {
	run -77 as_user vmview lab cow
	assert_line 'This lab needs root (run it with sudo).'
	run -77 as_user vmview lab --json loading
	assert_json '[.result, .held, (.needs | test("tracing"))]' '["cannot-run",0,true]'
	run -0 as_user vmview lab shared-library
	assert_line 'Left out  The rest of this step needs root (run it with sudo).'
	assert_line 'shared-library: 7 of 7 predictions held. 2 more were left out here.'
}

@test "lab: without swap, it says so and exits with 77" {
	swapoff /dev/zram0
	run -77 vmview lab swap
	assert_line --partial 'This lab needs free swap space'
}

@test "lab: without the module, cow still has frames, and write bits are unknown" {
	run -0 vmview lab --source=procfs cow
	assert_line --regexp '^  after fork +0x[0-9a-f]+ +\? +0x[0-9a-f]+ +\?$'
	assert_line 'cow: 12 of 12 predictions held. 6 more were left out here.'
}

@test "lab: under sudo, a copy is the user's, and is built anew when it has changed" {
	export SUDO_UID=4242 SUDO_GID=4242
	cd "$WORK"
	run -0 vmview lab Heap --copy mine
	assert_line '  vmview lab ./mine'
	sed -i 's/checkpoint("main has begun")/printf("uid = %d\\n", getuid()); malloc(1); &/' mine/heap.c
	run -1 vmview lab ./mine
	assert_line 'uid = 4242'
	assert_line --partial 'NOT SO: malloc has no memory yet'
	run -0 stat -c %U mine mine/lesson mine/heap
	assert_equal "${lines[*]}" 'student student student'

	run -1 vmview lab heap --copy mine
	assert_output 'vmview: mine is not empty; give a new directory'
	grep -q getuid mine/heap.c
	run -1 vmview lab heap --copy /etc/mine
	assert_output --partial 'Permission denied'

	echo '#error unfinished' >mine/heap.c
	run -1 vmview lab ./mine
	assert_output --partial '#error unfinished'
	assert_line "vmview: make failed in $WORK/mine"
}

@test "lab: under another prefix, it finds the labs, and they their source" {
	mkdir -p "$WORK/bin" "$WORK/lib/vmview"
	cp build/vmview "$WORK/bin"
	run -1 "$WORK/bin/vmview" lab --list
	assert_output --partial "no labs in $WORK/lib/vmview/labs"

	mkdir "$WORK/lib/vmview/labs"
	cp -R build/labs/instructions "$WORK/lib/vmview/labs"
	sed -i 's|i & 1;|& /* installed */|' "$WORK/lib/vmview/labs/instructions/odd.c"
	run -0 as_user "$WORK/bin/vmview" lab instructions
	assert_line 'odd.c:7  found += i & 1; /* installed */'
}

# broken_lesson MESSAGE LINE...
broken_lesson() {
	printf '%s\r\n' "${@:2}" >"$WORK/lesson"
	run -1 vmview lab "$WORK"
	assert_line --partial "vmview: $WORK/lesson:$1"
}

@test "lab: a lesson reads the same however it was saved, or is refused" {
	local end

	echo 'all:' >"$WORK/Makefile"
	for end in '\n' '\r'; do
		printf "%b$end" '\xef\xbb\xbfabout One' '  line' 'Needs root  swap' 'check\xc2\xa01 == 2' \
			'\t:: It is.' >"$WORK/lesson"
		run -1 vmview lab --json "$WORK"
		assert_json '[.about, .failed, .items[].text]' '["One line",1,"It is."]'
	done
	printf 's\0t\0e\0p\0' >"$WORK/lesson"
	run -1 vmview lab "$WORK"
	assert_output --partial 'has a NUL byte'
	: >"$WORK/lesson"
	run -1 vmview lab "$WORK"
	assert_output --partial 'is empty'
}

@test "lab: misuse, and a broken lesson, are named" {
	run -2 vmview lab caw
	assert_output --partial "no lab is called 'caw'"
	run -2 vmview lab --copy mine
	run -2 vmview lab cow heap
	run -1 vmview lab "$WORK"
	assert_output --partial "cannot read $WORK/lesson"

	echo 'all:' >"$WORK/Makefile"
	broken_lesson "2: 'sing' is not a directive" 'step One' 'sing loudly'
	broken_lesson '1: an indented line continues a directive' '  step One' '  check 1 == 2 :: It is.'
	broken_lesson '2: this is not UTF-8' 'step One' $'say caf\xe9'
	broken_lesson "1: '5th' is not a whole number" 'order 5th'
	broken_lesson "1: 'a-b' is no name" 'let a-b = 1'
	broken_lesson "1: 'luck' is nothing that a lab can need" 'needs luck'
	broken_lesson '1: the program ended, with status 3,' 'start sh -c "exit 3"'
	broken_lesson "2: 'vmview map nonsense' failed: vmview: 'nonsense' is not a pid" \
		'ask map nonsense' 'check .pid == 1 :: It is.'
}

@test "lab: on a terminal it pauses, and leaves no process however it is ended" {
	local key pid

	for key in q C-c; do
		terminal new-session -d -s "$key" -x 80 -y 24 'vmview lab cow; echo "status $?"; read -r'
		wait_until screen_has '[Enter goes on'
		refute_output --partial 'Before fork'
		press Enter $'written.\n[Enter goes on'
		refute_output --partial '$ ./cow'
		press Enter $'measured yes\n[Enter goes on'
		press Enter $'first write.\n[Enter goes on'
		press Enter $'measured no\n[Enter goes on'
		[[ $output =~ 2ND,\ PID\ ([0-9]+) ]]
		pid=${BASH_REMATCH[1]}
		in_state "$pid" S
		terminal send-keys "$key"
		[[ $key != q ]] || press Enter $'Stopped before the end.\nstatus 0'
		wait_until has_gone "$pid"
	done
}
