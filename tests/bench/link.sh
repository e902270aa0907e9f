# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

# race_link SITUATION ROUNDS
race_link() {
	local files

	mapfile -t files < <(vmview link --json "$PID" |
		jq -r '.objects[] | select(.origin != "vdso").path')
	peer 'readelf -rW' readelf -rW "${files[@]}"
	subject 'vmview link --all' within=1 vmview link --all "$PID"
	subject '  --json' within=1 vmview link --json "$PID"
	subject '  --relocations' - vmview link --all --relocations "$PID"
	race "$1" "$2"
	stop_targets
}

sleeper='print("sleeps=1\nready", flush=True); import signal; signal.pause()'

start_target python3 -c "import ssl, sqlite3, ctypes, lzma, bz2; $sleeper"
race_link 'link: python3 with five extension modules' 21

start_target python3 -c "$sleeper"
race_link 'link: python3 alone' 21
