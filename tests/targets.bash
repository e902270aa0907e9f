# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# Starting and ending targets in the guest, for tests, benchmarks and the demonstration. Starting a
# process is dear under emulation, so these use builtins.

TARGETS=$PWD/build/targets
# A prefix that runs a command as the unprivileged user, under the same pid.
AS_USER=(setpriv --reuid student --regid student --clear-groups)

declare -gA FACT=() target_output=()

# Under bats, bats-support replaces this.
fail() {
	echo "$*" >&2
	return 1
}

as_user() {
	"${AS_USER[@]}" "$@"
}

# start_target COMMAND...: starts it, by name from build/targets or else from PATH, and waits for
# its "ready" line. Sets PID, and FACT[name] for each "name=value" line before that.
start_target() {
	start_process "$@"
	FACT=()
	await_ready "$PID"
}

start_user_target() {
	PATH=$TARGETS:$PATH start_target "${AS_USER[@]}" "$@"
}

# start_process COMMAND...: the same for a program that says nothing; see wait_asleep.
start_process() {
	local descriptor

	# Its descriptor 3 would keep bats waiting.
	exec {descriptor}< <(PATH=$TARGETS:$PATH exec "$@" </dev/null 3>&-)
	PID=$!
	target_output[$PID]=$descriptor
}

# await_ready [PID]: reads facts up to the target's next "ready".
await_ready() {
	local target=${1:-$PID} line sleeps=false

	while IFS= read -r -t 300 -u "${target_output[$target]}" line; do
		case $line in
		ready)
			! $sleeps || wait_asleep "$target"
			return
			;;
		sleeps=1) sleeps=true ;;
		?*=*) FACT[${line%%=*}]=${line#*=} ;;
		esac
	done
	fail "target $target ended or hung before it was ready"
}

# advance_target [PID]: lets it leave ready_until_advanced(), and waits for its next "ready".
advance_target() {
	kill -USR1 "${1:-$PID}"
	await_ready "${1:-$PID}"
}

# wait_until COMMAND...: for a change that nothing announces.
wait_until() {
	local deadline=$((SECONDS + 120))

	until "$@"; do
		((SECONDS < deadline)) || fail "gave up waiting until: $*" || return
	done
}

# in_state PID LETTER, as ps spells states.
in_state() {
	local stat

	read -rd '' stat <"/proc/$1/stat" || true
	[[ ${stat##*) } == "$2"* ]]
}

has_gone() {
	[[ ! -e /proc/$1 ]] || in_state "$1" Z 2>/dev/null
}

wait_asleep() {
	wait_until in_state "${1:-$PID}" S
}

kill_tree() {
	local list child children=()

	kill -STOP "$1" || return 0
	for list in "/proc/$1"/task/*/children; do
		read -ra children <"$list" || true
		for child in "${children[@]}"; do
			kill_tree "$child"
		done
	done
	kill -KILL "$1" || true
} 2>/dev/null

# Kills every target that this test started, and their descendants.
stop_targets() {
	local target descriptor

	for target in "${!target_output[@]}"; do
		kill_tree "$target"
		wait "$target" 2>/dev/null || true
		descriptor=${target_output[$target]}
		exec {descriptor}<&-
	done
	target_output=()
}

changed_settings=()

# set_kernel FILE VALUE: writes to /proc/sys or /sys, until the end of the test.
set_kernel() {
	local old

	read -r old <"$1"
	# Of a list such as "always [madvise] never", the choice.
	old=${old#*[} old=${old%]*}
	changed_settings=("$1=$old" "${changed_settings[@]}")
	echo "$2" >"$1"
}

clean_up() {
	local setting

	stop_targets
	for setting in "${changed_settings[@]}"; do
		echo "${setting#*=}" >"${setting%%=*}"
	done
}
