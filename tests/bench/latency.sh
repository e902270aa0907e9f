# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

declare -A median p99
"$TARGETS/latency" "$(size 2048 64)" "$(size 10 1)" >"$TMPDIR/latency"
while read -r reader what middle tail; do
	median[$reader $what]=$middle p99[$reader $what]=$tail
done <"$TMPDIR/latency"

# latency_rows WHAT TARGET FACTOR: the module's tail may be at most FACTOR times that of smaps.
latency_rows() {
	local ours=${p99[module $1]} theirs=${p99[smaps $1]} reader

	printf '\n%s\n' "latency: the target's $1, while its 2 GiB are read over and over"
	for reader in nobody smaps module; do
		row "read by $reader" "${median[$reader $1]} us" ''
	done
	row 'p99, read by nobody' "${p99[nobody $1]} us" ''
	row 'p99, read by smaps' "$theirs us" ''
	row 'p99, read by module' "$ours us" "$(calculate '%.2fx faster' "$theirs / $ours")" \
		"$2" "$ours <= $theirs * $3"
}

latency_rows mmap '5x faster' 0.2
latency_rows fault 'no worse' 1
