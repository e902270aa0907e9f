# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

start_target build/targets/tour
explain "tests/targets/tour.c asked malloc for 1 MiB and wrote to 12 KiB of it." \
	"Only pages that were touched have a frame."
show "vmview pages $PID heap"

explain "One variable of that program, from its name through the page tables to its bytes."
show "vmview addr $PID counter"
