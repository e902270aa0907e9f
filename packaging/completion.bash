# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Completion for vmview. Every word comes from the command itself: from --help, from the line that
# --usage makes of its option tables, and from the choices that it lists on refusing a value.

# Kernel threads and zombies have no address space, and so a size of 0.
_vmview_pids() {
	local process size

	for process in /proc/[1-9]*; do
		read -r size _ <"$process/statm" && ((size)) && echo "${process#/proc/}"
	done 2>/dev/null
}

_vmview_commands() {
	"$program" --help | sed -En '/^Examples:/q; s/^  ([a-z]+) .*/\1/p'
}

# Offers the words on standard input. Those before a comma are kept, for a list of values.
_vmview_offer() {
	local kept=${cur%"${cur##*,}"}

	mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -P "$kept" -W "$(cat)" -- "${cur##*,}")
}

# Prints the placeholder of an option's value, and fails if the option needs none.
_vmview_placeholder() {
	[[ $1 == -* && $usage =~ \["$1"[\ =]([^]]+)\] ]] && echo "${BASH_REMATCH[1]}"
}

_vmview_value() {
	local empty=("$1" '')

	[[ $1 != --* ]] || empty=("$1=")
	case $(_vmview_placeholder "$1") in
	FILE | OUT) _filedir ;;
	DIRECTORY) _filedir -d ;;
	PID) _vmview_offer < <(_vmview_pids) ;;
	# Should the option accept an empty value, --usage keeps the command from running.
	*) _vmview_offer < <("$program" "$command" "${empty[@]}" --usage 2>&1 |
		sed -En 's/.* takes one of (.*); not .*/\1/p' | tr -d ,) ;;
	esac
}

# _vmview_operand NUMBER-GIVEN
_vmview_operand() {
	case $1:${usage##*'[--usage] '} in
	0:TARGET* | *:PID*) _vmview_offer < <(_vmview_pids) ;;
	1:TARGET*ROLE*) _vmview_offer < <("$program" "$command" $$ '' 2>&1 | sed -n 's/.* a role://p') ;;
	0:*NAME*)
		_vmview_offer < <("$program" "$command" --list | cut -d' ' -f1)
		[[ $cur != *[./]* ]] || _filedir -d
		;;
	*:FILE* | *:BEFORE*) _filedir ;;
	esac
}

_vmview() {
	local cur prev words cword split
	local program=${1/#\~/$HOME} commands command='' usage word operands=0

	_init_completion -s || return
	commands=$(_vmview_commands)
	for ((word = 1; word < cword; word++)); do
		if [[ ${words[word]} == -- ]]; then
			# Bash's own words, unlike ours, are split at = and :.
			while [[ ${COMP_WORDS[word]} != -- ]]; do ((word++)); done
			_command_offset $((word + 1))
			return
		fi
		[[ $command || $'\n'$commands$'\n' != *$'\n'"${words[word]}"$'\n'* ]] ||
			command=${words[word]}
	done
	if [[ -z $command ]]; then
		command=map
		((cword > 1)) || $split || _vmview_offer <<<"$commands --version"
		# A list of every pid would bury the commands.
		((cword > 1)) || [[ $cur ]] || return 0
	fi

	usage=$(ARGP_HELP_FMT=rmargin=9999 "$program" "$command" --usage)
	if $split || _vmview_placeholder "$prev" >/dev/null; then
		_vmview_value "$prev"
	elif [[ $cur == -* ]]; then
		_vmview_offer < <(grep -oE -- '--[a-z][a-z0-9-]*=?' <<<"$usage" | sort -u)
		[[ ${COMPREPLY[*]} != *= ]] || compopt -o nospace
	else
		for ((word = 1; word < cword; word++)); do
			case ${words[word]} in
			--at | --at=* | --from | --from=*) ((++operands)) ;;
			-* | "$command") ;;
			*) _vmview_placeholder "${words[word - 1]}" >/dev/null || ((++operands)) ;;
			esac
		done
		_vmview_operand "$operands"
	fi
}

complete -F _vmview vmview
