#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0

load helpers
load pages

setup() {
	skip_tracing_helpers
	hold_pages_still
	SHARED=/dev/shm/snapshots.$$
	install -d -o student "$SHARED"
}

teardown() {
	clean_up
	rm -r "$SHARED"
}

@test "a snapshot answers as the live process did, without root or the binaries" {
	local live command arguments
	# Only a live process has contents, entries and neighbours. The vDSO's map count never rests.
	local same='del(.source, .totals.pss, (.regions[]? | select(.role == "vdso") | .pss),
		(.runs[]? | .mapcount), (.addresses[]? | .bytes, .others, .levels[].entry))'
	local commands=('map' 'pages' 'addr counter main table+32768 printf')

	start_alone "$TARGETS/layout"
	SUDO_UID=4242 SUDO_GID=4242 SUDO_USER=student vmview save "$PID" -o "$SHARED/a"
	assert_equal "$(stat -c '%U %a' "$SHARED/a")" 'student 600'
	run ! grep -q 'look, do not touch' "$SHARED/a"
	live=$(for command in "${commands[@]}"; do
		read -r command arguments <<<"$command"
		# shellcheck disable=SC2086
		vmview "$command" --json "$PID" $arguments
	done | jq -c "$same")
	stop_targets
	rm -r "$BATS_TEST_TMPDIR/layout.copies"
	assert_equal "$(for command in "${commands[@]}"; do
		# shellcheck disable=SC2086
		as_user vmview $command --json --from "$SHARED/a"
	done | jq -c "$same")" "$live"
	run -0 as_user vmview report "$SHARED/a"
	assert_output --regexp 'NULL faults.*From a snapshot'
	run -2 vmview heap --from "$SHARED/a"
}

@test "diff finds what came, went and changed, page for page" {
	local child

	start_target forker small
	child=${FACT[child]}
	vmview save "$child" -o "$SHARED/a"
	kill -USR1 "$child"
	await_ready
	vmview save "$child" -o "$SHARED/b"
	run -0 vmview diff --json "$SHARED/a" "$SHARED/b"
	assert_json --arg big "${FACT[big]%-*}" --arg mixed "${FACT[mixed]%-*}" --arg swapped "${FACT[swapped]%-*}" \
		--arg came "${FACT[came]%-*}" --arg went "${FACT[moved_to]}" '
		[($big, $mixed, $swapped, $came, $went) as $start | .regions[] | select((.after // .before).start == $start)
		| [.change, .resident, .copied, .swapped, .swapped_in, .released] | join(" ")] | join(", ")' \
		'changed 0 10 0 0 0, changed 2 0 3 0 0, changed 0 0 0 1 0, came 5 0 0 0 0, went 0 0 0 0 8'
	run -0 vmview diff "$SHARED/a" "$SHARED/b"
	assert_line --regexp 'rw-p → r--p.*3 pages swapped out'
	run -0 vmview diff "$SHARED/a" "$SHARED/a"
	assert_line 'No region or page changed.'
}

@test "a damaged, newer or foreign file gets a message that says which" {
	# spoil OFFSET BYTES
	spoil() {
		cp good bad
		printf '%b' "$2" | dd of=bad bs=1 seek="$1" conv=notrunc status=none
		run -1 vmview map --from bad
	}

	start_target layout
	cd "$SHARED"
	vmview save "$PID" -o good
	spoil 16 '\x02'
	assert_output --partial 'from a newer vmview'
	spoil 5000 'oops'
	assert_output --partial 'damaged: its checksum'
	head -c 9000 good >bad
	run -1 vmview diff good bad
	assert_output --partial 'bad is damaged: it is cut short'
	run -1 vmview map --from /dev/zero
	assert_output --partial 'is not a snapshot'
	run -1 vmview map --from missing
	assert_output --partial 'No such file'
}

@test "a snapshot is written whole or not at all" {
	start_target layout
	run -1 unshare -m sh -c "mount -t tmpfs -o size=16k none /mnt; echo precious >/mnt/a
		vmview save $PID -o /mnt/a; status=\$?; cat /mnt/*; ls -A /mnt; exit \$status"
	assert_output --regexp $'No space left on device\nprecious\na$'
	vmview save "$PID" -o /dev/stdout | vmview map --from /dev/stdin >"$SHARED/map"
	grep -q "pid $PID" "$SHARED/map"
}

# The figures are what /proc said when the fixture was saved.
@test "a snapshot of format 1 still opens, whole" {
	run -0 vmview map --json --from tests/fixtures/format-1.vms
	assert_json '[.comm, (.regions | length), .totals.rss]' '["layout",17,540672]'
	run -0 vmview addr --json --from tests/fixtures/format-1.vms counter
	assert_json '.addresses[0] | [.addr, .section, .pfn]' '["0x55c144f3f0b4",".data",1063219]'
}

@test "save: with more libraries than descriptors, root names them all and a user is told" {
	local few_descriptors=(prlimit --nofile=64) starts

	# Each copy of this library has a debug file to be opened too.
	LIBRARY=/usr/lib/x86_64-linux-gnu/gconv/KOI8-R.so TMPDIR=$SHARED \
		start_user_target ballast libraries 140
	run -0 "${few_descriptors[@]}" vmview save "$PID" -o "$SHARED/root.vms"
	run -0 vmview map --json --from "$SHARED/root.vms"
	assert_json '[.regions[] | select(.role == "text" and (.path | test("/lib[0-9]+.so$")))] | length' 140
	# The first and the last: past 128 files, one is parsed anew when its symbols are wanted.
	mapfile -t starts < <(awk -F- '/r-xp.*\/lib(0|139).so$/ { print $1 }' "/proc/$PID/maps")
	run -0 vmview addr --json --from "$SHARED/root.vms" "${starts[@]}"
	assert_json '[.addresses[].symbol]' '["_init","_init"]'

	run -0 as_user "${few_descriptors[@]}" vmview save "$PID" -o "$SHARED/user.vms"
	run -0 vmview map --from "$SHARED/user.vms"
	assert_output --partial 'ulimit -Hn'
}
