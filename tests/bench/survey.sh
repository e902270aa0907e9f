# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Every command, output and source on unlike programs, at a usual size and at ten times that.
# These have no peer, so each is run once and judged by how it grows.

views=({map,pages,addr,stack,'link --all',heap,cow}{,' --json',' --source=procfs'})
views+=('map --all' 'stack --brief' save 'map --from' diff 'report --html')
views+=('debugfs '{layout,pages,stack})

# words_for VIEW: sets WORDS to its command line.
words_for() {
	local snapshot=$TMPDIR/snapshot

	read -ra WORDS <<<"vmview $1"
	case $1 in
	addr*) WORDS+=("$PID" malloc) ;;
	cow*) WORDS+=("$PID" $$) ;;
	save) WORDS+=("$PID" -o "$snapshot") ;;
	*--from) WORDS+=("$snapshot") ;;
	diff) WORDS+=("$snapshot" "$snapshot") ;;
	report*) WORDS+=("$TMPDIR/page.html" "$snapshot") ;;
	debugfs*) WORDS=(cat "/sys/kernel/debug/vmview/${1#* }") ;;
	*) WORDS+=("$PID") ;;
	esac
}

# measure VIEW: sets MS and KIB. Status 1 is an answer: heap gives it for another allocator.
measure() {
	local start

	words_for "$1"
	start=${EPOCHREALTIME/./}
	/usr/bin/time -q -f %M -o "$TMPDIR/peak" "${WORDS[@]}" >/dev/null 2>"$TMPDIR/errors" ||
		{ (($? == 1)) && [[ $1 == heap* ]]; } || fail "${WORDS[*]}: $(<"$TMPDIR/errors")"
	MS=$(((${EPOCHREALTIME/./} - start) / 1000))
	KIB=$(<"$TMPDIR/peak")
}

# survey SITUATION COUNT COMMAND...: the command takes the count as its last argument.
survey() {
	local count usual view small large ms=() kib=()

	usual=$(size "$2" $(($2 / 100)))
	for count in "$usual" $((usual * 10)); do
		start_target "${@:3}" "$count"
		# Brings its files into the guest's page cache.
		measure save
		measure stack
		for view in "${views[@]}"; do
			measure "$view"
			ms+=("$MS") kib+=("$KIB")
		done
		stop_targets
	done
	printf '\nsurvey: %s, %s and ten times as many\n' "$1" "$usual"
	for small in "${!views[@]}"; do
		large=$((small + ${#views[@]}))
		row "${views[small]}" "${ms[small]} ms" "then ${ms[large]} ms" \
			"$((kib[small] / 1024)), $((kib[large] / 1024)) MiB" \
			"${ms[large]} <= 12 * ${ms[small]} && ${kib[large]} <= 12 * ${kib[small]}"
	done
}

# shellcheck disable=SC2046
keep-on-disk build/vmview /usr/bin/{time,cat} $(ldd build/vmview | grep -o '/[^ ]*')

# shellcheck disable=SC2016
survey 'bash, array elements' 5000 bash -c \
	'mapfile kept < <(seq "$0"); echo ready; exec 3<> <(:); read -ru 3'
survey 'python3, strings' 100000 python3 -c 'import signal, sys
kept = [str(i) * 20 for i in range(int(sys.argv[1]))]
print("ready", flush=True)
signal.pause()'
survey 'node, strings' 100000 node -e '
const kept = Array.from({ length: process.argv[1] }, (_, i) => "x".repeat(50) + i);
console.log("ready");
setInterval(() => kept, 1e9)'
survey 'a JVM, arrays' 100000 java tests/targets/Hoard.java
survey 'AddressSanitizer, blocks' 100000 ballast-asan blocks
survey threads 1000 predicaments crowd
LIBRARY=/usr/lib/x86_64-linux-gnu/gconv/KOI8-R.so survey libraries 500 ballast libraries
