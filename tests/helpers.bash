# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What every test file loads. Starting a process is dear under emulation, so these use builtins.

bats_require_minimum_version 1.5.0

if [[ -z ${VMVIEW_KERNEL:-} ]]; then
	echo "These tests load a module and change kernel settings: run them with make test." >&2
	exit 1
fi

# Not by their load.bash, which starts a process for each file.
for library in /usr/lib/bats/bats-{support,assert}/src/*.bash; do
	# shellcheck source=/dev/null
	source "$library"
done

TARGETS=$PWD/build/targets
# A prefix that runs a command as the unprivileged user, under the same pid.
AS_USER=(setpriv --reuid student --regid student --clear-groups)

declare -gA FACT=() target_output=()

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

# A file with a teardown of its own calls this from it.
clean_up() {
	local setting

	stop_targets
	for setting in "${changed_settings[@]}"; do
		echo "${setting#*=}" >"${setting%%=*}"
	done
}

teardown() {
	clean_up
}

# json [JQ-OPTION]... FILTER: prints what the filter makes of $output. Filters may use `hex`, which
# turns "0x1f" into 31 (exactly up to 2^53), and `holds(ADDRESS)`, true of a {start, end} around it.
json() {
	# shellcheck disable=SC2016,SC2154
	jq -rc "${@:1:$#-1}" '
		def hex: ltrimstr("0x") | ascii_downcase | explode |
			reduce .[] as $digit (0; . * 16 + $digit - (if $digit > 96 then 87 else 48 end));
		def holds($address): (.start | hex) <= ($address | hex) and ($address | hex) < (."end" | hex);
		'"${!#}" <<<"$output"
}

# assert_json [JQ-OPTION]... FILTER EXPECTED
assert_json() {
	local actual

	actual=$(json "${@:1:$#-1}") || fail "jq failed on: ${*:1:$#-1}" || return
	[[ $actual == "${!#}" ]] ||
		fail "$(printf '%s\n' "filter:   ${*:$#-1:1}" "expected: ${!#}" "actual:   $actual")"
}
