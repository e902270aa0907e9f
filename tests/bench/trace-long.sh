# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016

# peak LABEL COMMAND...: the most memory that vmview, or the command, held while tracing it.
peak() {
	local command=(vmview trace -o /dev/null --record "$TMPDIR/long" -- "${@:2}")

	printf '  %s\n' "$1"
	report_peak 128 "${command[*]@Q}"
}

printf '\n%s\n' 'trace: memory, however long it runs'
count=$(size 1000000 10000)
peak "$count faults and calls" "$TARGETS/storm" churn 1 $((count / 12))
count=$(size 5000 50)
peak "$count processes" bash -c 'for ((i = 0; i < $0; i++)); do (:); done' "$count"
cd "$(mktemp -d)" || return
count=$(size 120000 100)
peak "$count files" "$TARGETS/storm" files 1 "$count"
count=$(size 2000 100)
peak "$count libraries" "$TARGETS/plugins" "$TARGETS/reloaded.so" "$count"
count=$(size 60 3)
peak "$count programs with DWARF" bash -c \
	'for ((i = 0; i < $0; i++)); do cp "$1" "copy$i" && "./copy$i" --version; done' \
	"$count" "$(type -P vmview)"
rm -r "$PWD"
