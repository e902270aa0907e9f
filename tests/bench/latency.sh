# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

declare -A median p99

# latency_measure MIB
latency_measure() {
	local reader what middle tail

	mib=$1
	"$TARGETS/latency" "$mib" "$(size 100 3)" >"$TMPDIR/latency"
	while read -r reader what middle tail; do
		median[$reader $what]=$middle p99[$reader $what]=$tail
	done <"$TMPDIR/latency"
}

# latency_rows WHAT TARGET FACTOR: the module's tail may be at most FACTOR times that of smaps.
latency_rows() {
	local ours=${p99[module $1]} theirs=${p99[smaps $1]} reader

	printf '\n%s\n' "latency: the target's $1, while its $mib MiB are read over and over"
	for reader in nobody smaps module; do
		row "read by $reader" "${median[$reader $1]} us" ''
	done
	row 'p99, read by nobody' "${p99[nobody $1]} us" ''
	row 'p99, read by smaps' "$theirs us" ''
	row 'p99, read by module' "$ours us" "$(calculate '%.2fx faster' "$theirs / $ours")" \
		"$2" "$ours <= $theirs * $3"
}

latency_measure "$(size 2048 64)"
latency_rows mmap '5x faster' 0.2
latency_rows fault 'no worse' 1
# A fault waits only while its own table is walked. Above, that is one table in 1,024, which hardly
# shows at the 99th percentile; here it is one in 8.
latency_measure 16
latency_rows fault 'no worse' 1
