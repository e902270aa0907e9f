# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What a benchmark calls to time commands side by side and to judge them against targets.

# size FULL SMALL: QUICK=1 only checks that the benchmarks still run.
size() {
	if [[ ${QUICK:-} ]]; then echo "$2"; else echo "$1"; fi
}

labels=() targets=() commands=()

# peer LABEL COMMAND...: what the subjects that follow are compared with.
peer() {
	subject "$1" peer "${@:2}"
}

# subject LABEL TARGETS COMMAND...
# TARGETS is `-`, or a list such as `faster=2,peak=64`: faster=N times than the peer, within=N times
# the peer's time, peak=N MiB of memory at most.
subject() {
	local command=("${@:3}") program

	# Or the time would mostly count how many libraries the program opens through QEMU.
	program=$(type -P "$3")
	# shellcheck disable=SC2046
	keep-on-disk "$program" $(ldd "$program" 2>/dev/null | grep -o '/[^ ]*')
	labels+=("$1") targets+=("$2") commands+=("${command[*]@Q}")
}

# race SITUATION [ROUNDS]: runs the commands given so far in turn, once to warm up and then ROUNDS
# times, so that a slow spell of the machine falls on all alike. Prints their medians, and leaves
# them in MEDIAN_MS.
race() {
	local rounds round index schedule=()

	rounds=$(size "${2:-7}" 1)
	for ((round = 0; round <= rounds; round++)); do
		schedule+=("${commands[@]}")
	done
	printf '\n%s\n' "$1"
	hyperfine --shell=none --runs 1 --style none --export-json "$TMPDIR/race" "${schedule[@]}"
	mapfile -t MEDIAN_MS < <(jq --argjson n ${#commands[@]} '[.results[$n:][].mean] as $times |
		range($n) | [$times[range(.; $times | length; $n)]] | sort | .[length / 2 | floor] * 1000' \
		"$TMPDIR/race")
	for index in "${!commands[@]}"; do
		report "${labels[index]}" "${targets[index]}" "${MEDIAN_MS[index]}" "${commands[index]}"
	done
	labels=() targets=() commands=() peer_ms=''
}

# calculate FORMAT EXPRESSION
calculate() {
	awk "BEGIN { printf \"$1\", ($2) }"
}

# row LABEL VALUE COMPARISON [TARGET CONDITION]: also for figures that a benchmark works out itself.
row() {
	local verdict=''

	[[ -z ${5:-} ]] || verdict=$(calculate %s "($5) ? \"met\" : \"MISSED\"")
	printf '  %-29s %10s  %-14s %-13s %s\n' "$1" "$2" "$3" "${4:-}" "$verdict"
	[[ -z $verdict ]] || echo "$verdict" >>"$TMPDIR/verdicts"
}

# report LABEL TARGETS MILLISECONDS COMMAND
report() {
	local ms=$3 time ratio=''

	time=$(calculate '%.1f ms' "$ms")
	if [[ $2 == peer ]]; then
		peer_ms=$ms
	elif [[ ${peer_ms:-} ]]; then
		ratio=$(calculate '%.2fx faster' "$peer_ms / $ms")
		[[ $ratio != 0* ]] || ratio=$(calculate '%.2fx slower' "$ms / $peer_ms")
	fi

	if [[ $2 =~ faster=([0-9.]+) ]]; then
		row "$1" "$time" "$ratio" "${BASH_REMATCH[1]}x faster" "$ms * ${BASH_REMATCH[1]} <= $peer_ms"
	elif [[ $2 =~ within=([0-9.]+) ]]; then
		row "$1" "$time" "$ratio" "within ${BASH_REMATCH[1]}x" "$ms <= $peer_ms * ${BASH_REMATCH[1]}"
	else
		row "$1" "$time" "$ratio"
	fi
	if [[ $2 =~ peak=([0-9]+) ]]; then
		report_peak "${BASH_REMATCH[1]}" "$4"
	fi
}

# report_peak MIB COMMAND
report_peak() {
	local kib

	eval "/usr/bin/time -f %M -o '$TMPDIR/peak' $2" &>/dev/null
	kib=$(<"$TMPDIR/peak")
	row '  its peak memory' "$(calculate '%.1f MiB' "$kib / 1024")" '' "under $1 MiB" "$kib < $1 * 1024"
}
