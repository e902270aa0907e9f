# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

faults=$(size 120000 2000)
storm=$TARGETS/storm

# shellcheck source=tests/trace.bash
source tests/trace.bash

# vmview's probes are detached behind it, which must not fall on the next measurement.
settle() {
	wait_until probes_are_gone
}

# work_ns COMMAND...: what the storm inside the command says that its work took.
work_ns() {
	local said

	said=$("$@" 2>/dev/null)
	echo "${said#ns=}"
}

median() {
	printf '%s\n' "$@" | sort -n | sed -n "$((($# + 1) / 2))p"
}

# added ROUNDS 'KIND 1 COUNT' PEER...: sets PEER_US and OWN_US to the time added to each event.
added() {
	local round work bare=() peer=() own=()

	read -ra work <<<"$2"
	for ((round = 0; round < $1; round++)); do
		bare+=("$(work_ns "$storm" "${work[@]}")")
		peer+=("$(work_ns "${@:3}" "$storm" "${work[@]}")")
		own+=("$(work_ns vmview trace -o /dev/null -- "$storm" "${work[@]}")")
		settle
	done
	PEER_US=$(calculate %.2f "($(median "${peer[@]}") - $(median "${bare[@]}")) / ${work[2]} / 1000")
	OWN_US=$(calculate %.2f "($(median "${own[@]}") - $(median "${bare[@]}")) / ${work[2]} / 1000")
}

record=(perf record -q -e page-faults -c 1 -d -o "$TMPDIR/perf.data")
peer 'perf record, perf script' sh -c \
	"${record[*]} $storm faults 1 $faults && perf script -i $TMPDIR/perf.data >$TMPDIR/perf.txt"
subject 'vmview trace' faster=2 vmview trace -o "$TMPDIR/trace.txt" -- "$storm" faults 1 "$faults"
race "trace: $faults faults traced, named and printed" 3
printed=$(grep -c ' by touch storm.c:' "$TMPDIR/trace.txt")
row '  faults lost' $((faults - printed)) '' none "$printed == $faults"
settle

printf '\n%s\n' 'trace: time added to each fault'
added "$(size 11 1)" "faults 1 $faults" "${record[@]}"
row 'perf record' "$PEER_US us" ''
row 'vmview trace' "$OWN_US us" "$(calculate '%.2fx as much' "$OWN_US / ($PEER_US + 1e-9)")"

printf '\n%s\n' 'trace: time added to each system call'
added "$(size 5 1)" "calls 1 $(size 50000 1000)" strace -o /dev/null
row strace "$PEER_US us" ''
row 'vmview trace' "$OWN_US us" "$(calculate '%.1fx less' "$PEER_US / ($OWN_US + 1e-9)")" \
	'30x less' "$OWN_US * 30 <= $PEER_US"

peer 'perf trace -F all' perf trace -F all -o /dev/null /bin/true
subject 'vmview trace' faster=4 vmview trace -o /dev/null -- /bin/true
race 'trace: /bin/true' 5
settle
