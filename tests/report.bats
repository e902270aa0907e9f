#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# report's --html and --folded. tests/browser/report.js goes on to draw the files that are kept.

load helpers
load trace

# Names that would end a script, an attribute, a line or a frame, or turn the text around.
PROGRAM=$'<img src=x onerror=alert(1)>"\';\xff\n\xe2\x80\xae 7'
FUNCTION='</script><script>alert(2)</script><!--;&lt;'

setup_file() {
	local tracer

	export KEPT=${VMVIEW_KEPT:-$BATS_FILE_TMPDIR}/report FILES=/dev/shm/report.$$
	mkdir -p "$KEPT" "$FILES"
	cd "$FILES" || return
	objcopy --redefine-sym "bump_hits=$FUNCTION" "$TARGETS/prefork" "$PROGRAM"
	vmview trace --summary -o /dev/null --record launched -- "./$PROGRAM" "$FUNCTION"

	start_target "./$PROGRAM" wait
	vmview save "${FACT[child]}" -o snapshot
	vmview trace --json -o started --record attached -p "${FACT[child]}" 3>&- &
	tracer=$!
	wait_until test -s started
	kill -USR1 "${FACT[child]}"
	wait "$tracer"
	clean_up
	chmod a+r launched attached snapshot
	cp launched attached snapshot "$KEPT"
	cd "$OLDPWD" || return
}

teardown_file() {
	rm -r "$FILES"
}

setup() {
	skip_tracing_helpers
	OUT=$FILES/out.$BATS_TEST_NUMBER
	install -d -o student "$OUT"
}

# folded_sums FILE FRAME: checks each line as flamegraph.pl reads it, and sums by that frame.
folded_sums() {
	LC_ALL=C awk -F';' -v frame="$2" '
		!/^[^[:cntrl:]]+;[a-z-]+ [1-9][0-9]*$/ || (frames && NF != frames) { print "bad: " $0 }
		{ frames = NF; split($NF, leaf, " "); $NF = leaf[1]; sums[$frame] += leaf[2] }
		END { for (name in sums) print name, sums[name] }' "$1" | LC_ALL=C sort
}

@test "report --folded: a recording's stacks add up to its faults, whatever the names" {
	run -0 vmview report --json --summary "$FILES/launched"
	vmview report "$FILES/launched" --folded - >"$OUT/stacks"
	assert_json '.causes | to_entries | map("\(.key) \(.value)") | sort[]' "$(folded_sums "$OUT/stacks" 5)"
	assert_json '.phases | map(select(.faults > 0) | "\(.name) \(.faults)") | sort[]' \
		"$(folded_sums "$OUT/stacks" 2)"
	run -0 grep -F 'alert(2)' "$OUT/stacks"
	assert_line --partial ';main;</script><script>alert(2)</script><!--\x3b&lt\x3b (<img src=x '
	assert_line --partial "\"'"'\x3b\xff\x0a\xe2\x80\xae 7 .bss;cow-copy 8'
}

@test "report --folded: a snapshot's stacks add up to its RSS" {
	vmview report "$FILES/snapshot" --folded "$OUT/stacks"
	run -0 vmview report --json "$FILES/snapshot"
	assert_json '.totals | "anon \(.anon / 1024)", "file \((.rss - .anon) / 1024)"' \
		"$(folded_sums "$OUT/stacks" 4)"
}

@test "report --html: the file is the invoking user's alone, and holds no name as it is" {
	echo old >"$OUT/page"
	SUDO_UID=4242 SUDO_GID=4242 vmview report "$FILES/launched" --html "$OUT/page"
	assert_equal "$(stat -c '%U %a' "$OUT/page")" 'student 600'
	run ! grep -E 'alert|https?:' "$OUT/page"
	SUDO_UID=4242 SUDO_GID=4242 run -1 vmview report "$FILES/snapshot" --html "$FILES/page"
	assert_line "vmview: cannot write $FILES/page: Permission denied"
}

@test "report --html: a failure leaves the old file, and nothing beside it" {
	echo old >"$OUT/page"
	run -1 bash -c 'ulimit -f 8; exec vmview report "$0" --html "$1"' "$FILES/launched" "$OUT/page"
	assert_output "vmview: cannot write $OUT/page: File too large"
	printf 'vmview trace\n\1\5\1\377' >"$BATS_TEST_TMPDIR/damaged"
	run -1 vmview report "$BATS_TEST_TMPDIR/damaged" --html "$OUT/page"
	assert_output --partial 'is damaged'
	run -1 vmview report "$FILES/started" --folded "$OUT/page"
	assert_output --partial 'is neither a recording'
	assert_equal "$(echo "$OUT"/*) $(<"$OUT/page")" "$OUT/page old"
	run -2 vmview report "$FILES/launched" --html "$FILES/launched"
	assert_output --partial 'would overwrite'
	run -2 vmview report "$FILES/launched" --html "$OUT/page" --by cause
}

@test "report --folded: says that a recording was cut short" {
	head -c 4000 "$FILES/launched" >"$OUT/short"
	run -0 vmview report "$OUT/short" --folded "$OUT/stacks"
	assert_output --partial 'cut short'
	assert test -s "$OUT/stacks"
}

@test "trace: a library's constants are not called data while it loads" {
	run -0 vmview report --json -e map "$FILES/launched"
	assert_json --slurp '[.[] | select(.role == "data") | .perms] | unique' '["rw-p"]'
}
