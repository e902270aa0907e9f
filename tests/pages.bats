#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# The command's figures and frames, from both sources, against the kernel's own.

load helpers
load pages

# assert_true_of PID [PICTURE]...
assert_true_of() {
	local source expected

	expected=$(smaps_as_layout "$1" |
		sed -E 's/^([^ ]+ [^ ]+ [^ ]+) [^ ]+ [^ ]+ [^ ]+/\1/; s/ (dirty|referenced|huge|hugetlb)=[0-9]+//g')
	for source in module procfs; do
		echo "from $source"
		output=$(vmview map --json --source=$source "$1")
		assert_same_vmas "${expected// (deleted)/}" "$(json '
			def padded: .[2:] | ("0" * (8 - length) // "") + .;
			def kib: . / 1024 | floor;
			.pid as $pid | .regions[] |
			"\($pid) \(.start | padded)-\(."end" | padded) \(.perms) rss=\(.rss | kib)" +
			" pss=\(.pss | kib) private=\(.private | kib) anon=\(.anon | kib)" +
			" swap=\(.swap | kib)\(if .path then " " + .path else "" end)"')"

		output=$(vmview pages --json --source=$source "$1")
		json '.runs[] | "- \(.start)-\(."end") \(.state) pfn=\(.pfn)" +
			" size=\((.page_size // 0) / 1024) mapcount=\(.mapcount) -" +
			(if .shared then ",shared" else "" end) + (if .ksm then ",ksm" else "" end)' |
			"$TARGETS/check-frames" "$@"
	done
}

@test "map equals smaps, and pages equals pagemap, for every kind of page" {
	local name pictures=()

	start_page_kinds
	# Those that /proc can tell as well.
	for name in small untouched zero lazy_free cow cow_thp thp huge_zero thp_split thp_shmem \
		hugetlb hugetlb_shared swap marker ksm; do
		pictures+=("${FACT[picture_$name]}")
	done
	assert_true_of "$PID" "${pictures[@]}"
}

@test "and for bash and python3" {
	hold_pages_still
	start_bash_alone
	assert_true_of "$PID"
	start_python_alone
	assert_true_of "$PID"
}

@test "addr on the zero page, a PROT_NONE page and the middle of a huge page" {
	local middle addresses entry

	start_page_kinds
	printf -v middle %#x $((FACT['thp'] + 300 * 4096 + 16))
	addresses=("${FACT[zero]}" "${FACT[protnone]}" "$middle" "${FACT[small]}")
	entry=$((0x$(frame_of "$PID" "$middle")))

	output=$(vmview addr --json --source=procfs "$PID" "${addresses[@]}")
	assert_json '.addresses | [map(.state), .[1].pfn, .[2].pfn, .[2].page_size]' \
		"[[\"zero\",\"anon\",\"anon\",\"anon\"],${FACT[protnone_frame]},$entry,2097152]"

	# An entry's frame lies in the ten hex digits before its last three.
	output=$(vmview addr --json --source=module "$PID" "${addresses[@]}")
	assert_json 'def frame: .levels[-1].entry[2:-3][-10:] | hex;
		.addresses | map(.state), (.[1] | [.pfn, .protnone, frame != .pfn]),
		(.[2] | [.pfn, .page_size, .levels[-1].name, (.levels | length), frame + 300, .bytes[:12]]),
		(.[3] | [(.levels | length), frame == .pfn])' "$(printf '%s\n' \
		'["zero","anon","anon","anon"]' \
		"[${FACT[protnone_frame]},true,true]" \
		"[$entry,2097152,\"PMD\",$((VMVIEW_LEVELS - 1)),$entry,\"6d6964646c65\"]" \
		"[$VMVIEW_LEVELS,true]")"
}

@test "without root, frames are unknown and nothing is taken for shared" {
	start_user_target bash -c 'echo sleeps=1; echo ready; read -r <> <(:)'
	output=$(as_user vmview pages --json "$PID" stack)
	assert_json '[.source, ([.runs[].pfn] | unique), ([.runs[] | select(.state == "anon") | .shared] | unique)]' \
		'["procfs",[null],[false]]'
}

@test "of many large regions /proc finds each page, and on 6.1 says what it did not search" {
	local unsearched=0

	[[ $VMVIEW_KERNEL != 6.1 ]] || unsearched=196
	set_kernel /proc/sys/vm/overcommit_memory 1
	start_target ballast deserts 200
	output=$(vmview pages --json --source=procfs "$PID" "${FACT[start]}-${FACT[end]}")
	assert_json '[(.runs | map(select(.state == "anon")), map(select(.state == null)) | length),
		([.notes[] | select(test("too slow"))] | length)]' "[200,$unsearched,$((unsearched > 0))]"
}

# look_with SOURCE: points the commands at both processes of page-kinds.
look_with() {
	local name addresses=() target

	for name in untouched zero cow cow_thp thp huge_zero swap shmem shmem_copied ksm marker; do
		addresses+=("${FACT[$name]}")
	done
	printf -v name %#x $((FACT['swap'] + 10 * 4096))
	addresses+=("$name")
	for target in "$PID" "${FACT[child]}"; do
		vmview addr --source="$1" "$target" "${addresses[@]}" main
	done
	for name in map pages stack link heap; do
		vmview "$name" --source="$1" "$PID"
	done
	vmview cow --source="$1" "$PID" "${FACT[child]}"
	vmview save --source="$1" "$PID" -o "$BATS_TEST_TMPDIR/$1.snapshot"
	vmview top --source="$1"
	vmview watch --source="$1" -n 1 "$PID"
} >/dev/null

both_processes() {
	smaps_as_layout "$PID"
	smaps_as_layout "${FACT[child]}"
}

@test "looking changes neither RSS, swap nor sharing, nor with the module Referenced" {
	# Whoever reads a file marks its pages.
	local anonymous_only='/ 00:00 0 /!s/ referenced=[0-9]*//; /\[vdso\]/d'
	local none='s/ referenced=[0-9]*//; /\[vdso\]/d' before

	start_page_kinds
	echo 1 >"/proc/$PID/clear_refs"
	echo 1 >"/proc/${FACT[child]}/clear_refs"
	before=$(both_processes | sed "$anonymous_only")
	assert_regex "$before" "${FACT[cow]#0x}-[^"$'\n'"]* rss=256 pss=148 private=40 dirty=256 referenced=0 "
	assert_regex "$before" "${FACT[zero]#0x}-[^"$'\n'"]* rss=4 "

	look_with module
	diff <(echo "$before") <(both_processes | sed "$anonymous_only")
	look_with procfs
	diff <(sed "$none" <<<"$before") <(both_processes | sed "$none")
}
