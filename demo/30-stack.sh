# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

explain "In tests/targets/frames.c, main calls total, which calls sum in a loop." \
	"Here is the stack during the second of those calls, slot by slot."
show "vmview stack --at sum --hit 2 -- build/targets/frames"

start_target build/targets/predicaments locked
explain "This program hangs. The module reads each thread as it sleeps, and stops nothing."
show "vmview stack --brief $PID"
