# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# race_map SITUATION TARGET ROUNDS
race_map() {
	peer 'pmap -X' pmap -X "$PID"
	subject 'vmview map --all' "$2" vmview map --all "$PID"
	subject '  --json' - vmview map --json "$PID"
	subject '  --source=procfs' - vmview map --all --source=procfs "$PID"
	subject 'vmview PID' - vmview "$PID"
	race "$1" "$3"
	stop_targets
}

start_target ballast resident "$(size 1536 16)"
race_map 'map: 1.5 GiB resident in 4 KiB pages' faster=2 11

start_target ballast vmas "$(size 30000 300)"
race_map 'map: 30,000 VMAs' faster=20 3

start_target ballast vmas "$(size 60000 600)"
subject 'vmview map --all' peak=32 vmview map --all "$PID"
subject '  --json' peak=32 vmview map --json "$PID"
subject '  --source=procfs' peak=32 vmview map --all --source=procfs "$PID"
race 'map: 60,000 VMAs' 1
stop_targets

start_process sleep infinity
wait_asleep "$PID"
peer 'pmap -X' pmap -X "$PID"
subject 'vmview PID' within=1.5 vmview "$PID"
subject '  --json' - vmview --json "$PID"
subject '  --source=procfs' - vmview --source=procfs "$PID"
race 'map: a small process (sleep)' 31
