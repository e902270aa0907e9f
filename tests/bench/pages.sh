# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# race_pages SITUATION TARGET
race_pages() {
	peer 'page-types -p' "$PAGE_TYPES" -p "$PID"
	subject 'vmview pages' "$2" vmview pages "$PID"
	subject '  --all' - vmview pages --all "$PID"
	subject '  --json' - vmview pages --json "$PID"
	subject '  --source=procfs' - vmview pages --source=procfs "$PID"
	race "$1"
	stop_targets
}

start_target ballast resident "$(size 1536 16)"
race_pages 'pages: 1.5 GiB resident in 4 KiB pages' faster=5

start_target ballast sparse "$(size 256 2)"
race_pages 'pages: a 256 GiB reservation, one page touched in each GiB' faster=30
