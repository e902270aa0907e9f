# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

for ((count = $(size 200 5); count > 0; count--)); do
	start_process sleep infinity
	wait_asleep "$PID"
done
peer smem smem
subject 'vmview top' faster=5 vmview top
subject '  --json' - vmview top --json
subject '  --source=procfs' - vmview top --source=procfs
race 'top: 200 processes' 5
stop_targets
