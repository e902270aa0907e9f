# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What every test file loads.

bats_require_minimum_version 1.5.0

if [[ -z ${VMVIEW_KERNEL:-} ]]; then
	echo "These tests load a module and change kernel settings: run them with make test." >&2
	exit 1
fi

source tests/targets.bash

# A prefix that runs a program on Debian 13's C library.
LIBRARIES_13=$VMVIEW_DEBIAN13/usr/lib/x86_64-linux-gnu
# shellcheck disable=SC2034
ON_GLIBC_241=("$LIBRARIES_13/ld-linux-x86-64.so.2" --library-path "$LIBRARIES_13")

# Not by their load.bash, which starts a process for each file.
for library in /usr/lib/bats/bats-{support,assert}/src/*.bash; do
	# shellcheck source=/dev/null
	source "$library"
done

# bats records a stack trace before every command, which under emulation makes a helper twenty times
# as slow. Without functrace it does so only in the test itself, whose line a failure then names.
skip_tracing_helpers() {
	set +o functrace
	declare -ft "$BATS_TEST_NAME"
}

# A file with a setup or a teardown of its own makes these calls from it.
setup() {
	skip_tracing_helpers
}

teardown() {
	clean_up
}

# json [JQ-OPTION]... FILTER: prints what the filter makes of $output. Filters may use `hex`, which
# turns "0x1f" into 31 (exactly up to 2^53), and `holds(ADDRESS)`, true of a {start, end} around it.
json() {
	# shellcheck disable=SC2154
	jq -rc "${@:1:$#-1}" '
		def hex: ltrimstr("0x") | ascii_downcase | explode |
			reduce .[] as $digit (0; . * 16 + $digit - (if $digit > 96 then 87 else 48 end));
		def holds($address): (.start | hex) <= ($address | hex) and ($address | hex) < (."end" | hex);
		'"${!#}" <<<"$output"
}

# assert_json [JQ-OPTION]... FILTER EXPECTED
assert_json() {
	local actual

	actual=$(json "${@:1:$#-1}") || fail "jq failed on: ${*:1:$#-1}" || return
	[[ $actual == "${!#}" ]] ||
		fail "$(printf '%s\n' "filter:   ${*:$#-1:1}" "expected: ${!#}" "actual:   $actual")"
}

# assert_width COLUMNS: no line of $output is wider.
assert_width() {
	local widest

	widest=$(LC_ALL=C.UTF-8 wc -L <<<"$output")
	((widest <= $1)) || fail "a line of $widest columns in: $output"
}

# frame_of PID ADDRESS: from pagemap, in hexadecimal.
frame_of() {
	local entry

	entry=$(dd if="/proc/$1/pagemap" bs=8 skip=$(($2 / 4096)) count=1 status=none | od -An -tx8)
	printf %x $((0x${entry# } & (1 << 55) - 1))
}
