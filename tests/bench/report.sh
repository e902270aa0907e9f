# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

small=$(size 1000000 1000)
large=$((10 * small))

# record NAME COMMAND...
record() {
	vmview trace --summary -o /dev/null --record "$TMPDIR/$1" -- "${@:2}" >/dev/null
}

# A round is eight faults, a mapping and three calls.
record small "$TARGETS/storm" churn 1 $((small / 12))
record large "$TARGETS/storm" churn 1 $((large / 12))
for format in text --json --html --folded; do
	case $format in
	text) options=(-o /dev/null) ;;
	--json) options=(--json -o /dev/null) ;;
	*) options=("$format" /dev/null) ;;
	esac
	peer "$small events" vmview report "$TMPDIR/small" "${options[@]}"
	subject "$large events" within=11,peak=32 vmview report "$TMPDIR/large" "${options[@]}"
	race "report $format" 1
done

# For tests/browser/bench.js, which `make bench` runs once the guest is done.
record faults "$TARGETS/storm" faults 2 "$(size 100000 1000)"
vmview report "$TMPDIR/faults" --html build/out/bench.html
