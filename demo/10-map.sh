# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

explain "The module's files are plain text."
show "head -n 4 /sys/kernel/debug/vmview/tasks"

explain "vmview draws the same facts. Here is bash, waiting for a child."
start_target bash -c 'sleep infinity & echo ready; wait'
wait_asleep "$PID"
show "vmview $PID"

explain "python3, holding a list of 100,000 strings."
start_target python3 -c 'import signal
words = [str(n) for n in range(100000)]
print("ready", flush=True)
signal.pause()'
wait_asleep "$PID"
show "vmview $PID"

explain "A 32-bit program (tests/targets/tour.c): the same parts, within 4 GiB."
start_target build/targets/tour-32
show "vmview $PID"
