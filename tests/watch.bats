#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# watch, through tmux. lamps touches known pages of a mapping of twelve.

load helpers
load terminal

teardown() {
	end_terminal
	clean_up
}

# watch_in_terminal COMMAND...: at 80x24, until it shows its keys. Sets WATCH, its pid.
watch_in_terminal() {
	# shellcheck disable=SC2016
	terminal new-session -d -x 80 -y 24 bash -c '"$@" <&0 & echo $! >"$0"; wait $!; echo "status $?"; read -r' \
		"$BATS_TEST_TMPDIR/pid" "$@"
	await_screen 'q quit'
	WATCH=$(<"$BATS_TEST_TMPDIR/pid")
}

screen_matches() {
	screen_has '' && [[ $output =~ $1 ]]
}

# ncurses sends a screen in pieces, so that one line being there says nothing of the others.
await_match() {
	wait_until screen_matches "$1"
}

cursor_is_on() {
	[[ $(terminal display -p '#{cursor_character}') == "$1" ]]
}

# go_to ADDRESS
go_to() {
	press / "$1" Enter "virtual $1 "
}

# cost_so_far PID: sets WAKEUPS and TICKS, of all its threads.
cost_so_far() {
	local status key value stat

	WAKEUPS=0
	for status in "/proc/$1"/task/*/status; do
		while read -r key value; do
			[[ $key != voluntary_ctxt_switches: ]] || ((WAKEUPS += value, 1))
		done <"$status"
	done
	read -ra stat <"/proc/$1/stat"
	TICKS=$((stat[13] + stat[14]))
}

@test "watch: pages light up by cause, through a pause, a fork and the end" {
	local before page

	start_target lamps
	before=${FACT[faults]}
	watch_in_terminal vmview watch --lights=all "$PID"
	go_to "${FACT[lamps]}"
	await_screen "${FACT[lamps]#0x}▶█··········█"$'\n'
	await_screen "→ physical 0x$(frame_of "$PID" "${FACT[lamps]}")000"

	advance_target
	await_screen '▶█·NN·Z·····█'
	await_match 'N demand-zero [0-9]+  Z zero-page 1'
	await_screen "  $((FACT[faults] - before)) faults  "
	printf -v page %#x $((FACT[lamps] + 2 * 4096))
	press Right Right "virtual $page → physical 0x$(frame_of "$PID" "$page")000"
	await_screen 'write demand-zero by main'
	wait_until cursor_is_on N
	assert_regex "$(terminal capture-pane -ep)" $'7m\e''\[32m[^N]*NN'
	press Enter 'any '
	await_match "PTE\[$((page / 4096 % 512))\] +[0-9a-f]*$(frame_of "$PID" "$page")[0-9a-f]{3}"

	press x Space ' paused'
	advance_target
	# An answer to a key comes after a turn in which it could have looked.
	press Left "virtual $(printf %#x $((page - 4096))) "
	assert_output --partial '▶█·NN·Z·····█'
	press Space '▶█·NN·Z··N··-'

	advance_target
	await_screen "CHILD ${FACT[child]}"
	go_to "${FACT[lamps]}"
	await_match '▶R·NN·Z··N··- +│C·▓▓·0··▓···'
	await_screen 'child: another frame; write cow-reuse'
	press Right Right 'child: same frame'
	press Tab 'parent: same frame'
	await_match '│R·NN·Z··N··- +▶C·▓▓·0··▓···'

	kill -USR1 "$PID"
	await_screen 'exited with status 7'
	await_screen 'was killed by SIGKILL'
	refute_output --partial ' in RAM  '
	press q 'status 0'
}

@test "watch: lights go out, and then it hardly wakes" {
	local WAKEUPS TICKS wakeups ticks began

	start_target lamps
	watch_in_terminal vmview watch "$PID"
	go_to "${FACT[lamps]}"
	advance_target
	# A picture can come before the faults' events, and then looks just as when the lights are out.
	await_screen 'Latest: '
	await_screen '▶█·██·0·····█'

	# A busy machine only lengthens the time, in which both may then rise in proportion.
	began=$SECONDS
	cost_so_far "$WATCH"
	wakeups=$WAKEUPS ticks=$TICKS
	read -rt 2 <> <(:) || true
	cost_so_far "$WATCH"
	echo "$((WAKEUPS - wakeups)) wake-ups and $((TICKS - ticks)) ticks in $((SECONDS - began)) s"
	((WAKEUPS - wakeups <= 12 * (SECONDS - began + 1)))
	((TICKS - ticks <= 15 * (SECONDS - began + 1)))
}

@test "watch: without root it polls; in ASCII, without colour, at any size and zoom" {
	local name=$'\e[31m\e]2;x\a\n中'

	cd /scratch/student
	start_user_target lamps "$name"
	watch_in_terminal env NO_COLOR=1 "${AS_USER[@]}" vmview watch --ascii --lights=all "$PID"
	await_screen 'Polling, so no causes: tracing needs root'
	await_screen '\x1b[31m\x1b]2;x\x07\x0a\xe4\xb8\xad  pid'
	go_to "${FACT[lamps]}"
	await_screen '> in RAM, frame unknown'
	advance_target
	await_screen '>#.++.0.....#'
	LC_ALL=C refute_output --regexp $'[^ -~\n]'
	refute_regex "$(terminal capture-pane -ep)" $'\e''\[([0-9]+;)*3[0-8]m'
	refute_regex "$(terminal display -p '#{pane_title}')" '^x$'

	# One page in a terabyte, found by zooming in on the only cell that shows any.
	go_to "${FACT[desert]}"
	press Escape '20.8G a cell'
	press -N 16 Right "virtual ${FACT[oasis]} "
	press + '4G a cell'
	press ++++++++++ '4K a cell'
	await_match "virtual ${FACT[oasis]} "
	await_match '>\.*#\.*'$'\n'
	press -- - '16K a cell'

	terminal resize-window -x 40 -y 10
	await_screen 'too small'
	terminal resize-window -x 132 -y 50
	await_match '[-^]{100}'
	await_match $'^([^\n]*\n){49}q quit'
	await_screen 'file   \x1b[31m\x1b]2;x'
	press / nonesuch Enter "'nonesuch' is no hexadecimal address"
	advance_target
	advance_target
	await_screen "CHILD ${FACT[child]}"
	kill -USR1 "$PID"
	await_screen 'has ended'
}

@test "watch: a command is stepped, typed at, and seen to its end" {
	# shellcheck disable=SC2016
	watch_in_terminal vmview watch --hold --lights=all -- \
		bash -c 'read -r word; printf "got\t\033[1m%s\n" "$word"; exit 3'
	await_match '^bash  pid [0-9]+ .* 0 faults +held'
	refute_output --partial libc
	press s 'held after execve'
	press s 'held after brk'
	await_match 'data +ld\.so[^K]*K.[^ ]*P.*text +ld\.so[^K]*K.[^ ]*F'
	press Space i lamp Enter 'exited with status 3'
	await_screen 'Output: got     lamp'
	press / environ Enter Enter 'The process has ended'
	await_match 'environ +virtual 0x[0-9a-f]+ → physical 0x'
	press x q 'status 3'
	await_screen $'got     lamp\nstatus 3'
}

@test "watch: the terminal is given back after q, a signal and a suspension" {
	local signal watch command

	cat >"$BATS_TEST_TMPDIR/session" <<-EOF
		set -m
		trap : INT
		before=\$(stty -g)
		check() {
			echo "status \$?"
			[[ \$(stty -g) == "\$before" ]] && echo "restored \$1"
			read -r
		}
		watch() {
			vmview watch --poll --at main -- "$TARGETS/lamps"
		}
		watch
		check C-z
		fg
		check q
		watch
		check C-c
		watch
		check TERM
		watch
		check ABRT
	EOF
	terminal new-session -d -x 80 -y 24 bash "$BATS_TEST_TMPDIR/session"
	for signal in C-z:148 q:0 C-c:130 TERM:143 ABRT:134; do
		await_screen 'Output: ready'
		[[ $output =~ pid\ ([0-9]+) ]]
		command=${BASH_REMATCH[1]}
		read -r _ _ _ watch _ <"/proc/$command/stat"
		case $signal in
		TERM* | ABRT*) kill "-${signal%:*}" "$watch" ;;
		*) terminal send-keys "${signal%:*}" ;;
		esac
		await_screen "status ${signal#*:}"$'\n'"restored ${signal%:*}"
		[[ $signal == C-z* ]] || wait_until has_gone "$command"
		assert_equal "$(terminal display -p '#{alternate_on}#{cursor_flag}#{keypad_flag}' \; send-keys Enter)" 010
	done
}

@test "watch: off a terminal it prints pictures, of a command or a snapshot" {
	local line pictures

	start_target lamps
	exec {pictures}< <(exec vmview watch --json "$PID" 3>&-)
	read -r -t 300 -u "$pictures" line
	advance_target
	kill -KILL "$PID"
	output=$line$'\n'$(cat <&"$pictures")
	# shellcheck disable=SC2016
	assert_json --slurp --arg lamps "${FACT[lamps]}" '
		[first.faults, (last | .ended, .signal, .causes["zero-page"], .faults == (.causes | add))],
		[.[].lit[] | ((.start, ."end") |= (hex - ($lamps | hex)) / 4096) |
			select(.start >= 0 and .start < 12) | [.start, ."end", .cause]]' \
		$'[0,true,"SIGKILL",1,true]\n[[2,4,"demand-zero"],[5,6,"zero-page"]]'

	run -1 vmview watch --poll -- false
	assert_line --regexp '^false  pid [0-9]+ .* exited with status 1$'
	assert_line --regexp '^ lib +libc +[0-9]+K│.*\+'
	refute_output --partial $'\e'

	vmview save --at main -o "$BATS_TEST_TMPDIR/saved" -- "$TARGETS/lamps"
	run -0 vmview watch --from "$BATS_TEST_TMPDIR/saved"
	assert_line --index 0 --regexp '^lamps  pid [0-9]+  [0-9]+K in RAM  saved '
	watch_in_terminal vmview watch --from "$BATS_TEST_TMPDIR/saved"
	press / counter Enter 'counter   virtual'
	assert_output --partial '.data, rw-p'

	run -2 vmview watch --hold 1
	run -1 vmview watch "$PID"
	assert_output --partial "no such process: $PID"
}
