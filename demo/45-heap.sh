# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

start_target build/targets/heaps three
explain "tests/targets/heaps.c called malloc(24) three times, and freed the second block." \
	"It waits in its thread's cache for the next malloc of that size."
show "vmview heap $PID"

start_target build/targets/heaps holes 300
explain "Here it has freed 30 MB, yet its RSS has not moved. A leak?"
show "vmview heap --brief $PID"

advance_target
explain "Now it has called malloc_trim(0). The chunks are as before; the RAM has gone back."
show "vmview heap --brief $PID | head -n 8"
