# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# race_heap CHUNKS: half of them are on one free list, in an order that leaps about.
race_heap() {
	start_target heaps many "$1"
	subject 'vmview heap' peak=64 vmview heap "$PID"
	subject '  --json' peak=64 vmview heap --json "$PID"
	subject '  --source=procfs' peak=64 vmview heap --source=procfs "$PID"
	race "heap: $1 chunks" 3
	stop_targets
}

race_heap "$(size 250000 2500)"
quarter_ms=${MEDIAN_MS[0]}
race_heap "$(size 1000000 10000)"
row 'four times the chunks' "$(calculate '%.2fx' "${MEDIAN_MS[0]} / $quarter_ms")" 'the time' \
	'within 5x' "${MEDIAN_MS[0]} <= 5 * $quarter_ms"
