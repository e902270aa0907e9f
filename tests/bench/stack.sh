# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

start_target frames
peer eu-stack eu-stack -p "$PID"
subject 'vmview stack --brief' within=1 vmview stack --brief "$PID"
subject '  --source=procfs' - vmview stack --brief --source=procfs "$PID"
peer 'gdb -batch -ex bt' gdb -batch -ex bt -p "$PID"
subject 'vmview stack' faster=10 vmview stack "$PID"
subject '  --json' - vmview stack --json "$PID"
race 'stack: a small process' 11
stop_targets

# race_growth PREDICAMENT COUNT NOUN: a tenth of the count, then all of it.
race_growth() {
	local count index tenth=() names=('--brief' 'the drawing' '--json')

	for count in $(($2 / 10)) "$2"; do
		tenth=("${MEDIAN_MS[@]}")
		start_target predicaments "$1" "$count"
		subject 'vmview stack --brief' - vmview stack --brief "$PID"
		subject 'vmview stack' - vmview stack "$PID"
		subject '  --json' - vmview stack --json "$PID"
		peer eu-stack eu-stack -n 0 -p "$PID"
		race "stack: $count $3" 3
		stop_targets
	done
	for index in "${!names[@]}"; do
		row "growth of ${names[index]}" "$(calculate %.1fx "${MEDIAN_MS[index]} / ${tenth[index]}")" \
			"for 10x $3" 'at most 12x' "${MEDIAN_MS[index]} <= 12 * ${tenth[index]}"
	done
}

race_growth crowd "$(size 1000 20)" threads
race_growth deep "$(size 30000 100)" frames
