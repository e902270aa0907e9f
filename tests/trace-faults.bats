#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# shellcheck disable=SC2016
# One traced program provokes every cause; each test looks at its own part of that trace.

load helpers
load trace

setup_file() {
	local source=$PWD/tests/targets/causes.c output

	export TRACE=$BATS_FILE_TMPDIR/trace.json RECORDING=$BATS_FILE_TMPDIR/recording
	printf -v DEEP "$BATS_FILE_TMPDIR/%0200d/%0200d" 1 2
	export DEEP
	WRITE_LINE=$(grep -n 'the write' "$source")
	export WRITE_LINE=${WRITE_LINE%%:*}
	mkdir -p "$DEEP"
	(cd "$DEEP" && vmview trace --json -o "$TRACE" --record "$RECORDING" -- "$TARGETS/causes") \
		>"$BATS_FILE_TMPDIR/facts"
	# For each area, its faults in order, as "ACCESS CAUSE PAGE+MAPPED"; and all their fields.
	output=$(<"$TRACE")
	json --slurp --rawfile facts "$BATS_FILE_TMPDIR/facts" '
		[.[] | select(.type == "fault") | .at = (.addr | hex)] as $faults |
		"FACT=(", ($facts | scan("(.*)=(.*)") | "[\(.[0])]=\(.[1] | @sh)"), ") AREA=(",
		($facts | scan("(\\w+)=(0x\\w+) (\\d+)") | .[0] as $name |
		(.[1] | hex) as $start | ($start + (.[2] | tonumber)) as $stop |
		[$faults[] | select(.at >= $start and .at < $stop)] |
		(map("\(.access) \(.cause) \((.at - $start) / 4096)+\(.pages)") | join(", ")) as $story |
		"[\($name)]=\($story | @sh) [\($name).json]=\(.[:9] | tojson | @sh)"), ")"' \
		>"$BATS_FILE_TMPDIR/areas"
}

setup() {
	skip_tracing_helpers
	declare -gA AREA
	# shellcheck source=/dev/null
	source "$BATS_FILE_TMPDIR/areas"
}

# assert_area NAME FILTER EXPECTED: the filter gets each of the area's first faults.
assert_area() {
	output=${AREA[$1.json]} assert_json "map($2)" "$3"
}

@test "trace: anonymous memory, small pages and huge" {
	local page small=()

	assert_equal "${AREA[fresh]}" \
		'write demand-zero 0+1, write demand-zero 1+1, write demand-zero 2+1, write demand-zero 3+1'
	assert_equal "${AREA[zero]}" \
		'read zero-page 0+1, read zero-page 1+1, read zero-page 2+1, read zero-page 3+1, write demand-zero 1+0'
	assert_equal "${AREA[shmem]}" 'write shmem 0+1, write shmem 1+1'
	assert_equal "${AREA[stack]}" 'write stack-growth 2+1, write stack-growth 1+1, write stack-growth 0+1'
	assert_equal "${AREA[huge]}" 'write demand-zero 0+512, write demand-zero 512+512'
	assert_equal "${AREA[huge_zero]}" 'read zero-page 0+512, write demand-zero 0+0'
	printf -v small 'write demand-zero %d+1, ' {0..1023}
	assert_equal "${AREA[small]}, " "$small"
	page='write demand-zero 0+1, write demand-zero 1+1, write demand-zero 2+1'
	assert_equal "${AREA[swap]}" "$page, read swap-in 0+1, read swap-in 1+1, read swap-in 2+1"
}

@test "trace: files, cached, cold, copied and shared" {
	assert_equal "${AREA[cached]}" "read file-cached 20+${FACT[cached_pages]}"
	((FACT[cached_pages] >= 16))
	assert_equal "${AREA[askew]}" "read file-cached 11+${FACT[askew_pages]}"
	((FACT[askew_pages] == 10))
	assert_equal "${AREA[folio]}" "read file-cached 100+${FACT[folio_pages]}"
	assert_equal "${AREA[cold]}" 'read file-read 0+1, read file-read 1+1, read file-read 2+1'
	assert_equal "${AREA[private]}" 'write file-copy 0+1, read file-cached 1+1, write file-copy 1+0'
	assert_equal "${AREA[shared]}" 'read file-cached 0+1, write shared-write 0+0'
	assert_area cold '.major' '[true,true,true]'
	# The file was closed before it was touched, and its path is long.
	assert_area cached '[.role, .object, .major]' "[[\"file\",\"$DEEP/cached\",false]]"
}

@test "trace: copy-on-write, with the frames that pagemap shows" {
	assert_equal "${AREA[cow]#*2+1, }" \
		'write cow-copy 0+0, write cow-copy 1+0, write cow-reuse 0+0, write cow-reuse 1+0, write cow-reuse 2+0'
	output=${AREA[cow.json]} assert_json '[.[3, 5] | .old_pfn, .new_pfn, .copied_bytes] + [.[3].pid != .[5].pid]' \
		"[${FACT[old_frame]},${FACT[new_frame]},4096,${FACT[old_frame]},${FACT[old_frame]},0,true]"
}

@test "trace: faults that end in a signal; names follow mremap and munmap" {
	assert_equal "${AREA[segv]}" 'write segv 0+0'
	assert_equal "${AREA[bus]}" 'read bus 1+0'
	assert_area moved '[.cause, .role, .object]' \
		"[[\"file-copy\",\"file\",\"$DEEP/moved\"],[\"segv\",\"unmapped\",null]]"
}

@test "trace: what was touched and by which code, in user mode and in the kernel" {
	assert_area bss '[.role, .object, .section, .symbol, .mode, .function, .line, .phase, .ns > 0]' \
		"[[\"bss\",\"$TARGETS/causes\",\".bss\",\"table\",\"user\",\"write_pages\",$WRITE_LINE,\"main\",true]]"
	assert_area kernel '[.mode, .on_behalf, .syscall, .caller.function] | join(" ")' \
		'["kernel false pread64 reload","kernel false pread64 reload"]'
	assert_area populate '[.cause, .on_behalf, .syscall] | join(" ")' \
		'["demand-zero true mmap","demand-zero true mmap","demand-zero true mmap"]'
}

@test "trace: the totals add up, and clock_gettime is the vDSO's" {
	assert_trace 'last as $sum | [$sum.lost, $sum.gap, $sum.tasks_checked, $sum.thp, $sum.huge_faults,
		([counted] | length) - $sum.minor - $sum.major,
		([of("exit").kernel | .minor + .major] | add) - $sum.faults,
		([$sum.phases[].faults] | add) - $sum.faults, $sum.pages_touched < $sum.pages_mapped,
		([of("syscall") | select(.name == "clock_gettime")] | length),
		any(of("fault"); .role == "vdso" and .code_object == "[vdso]")]' \
		'[0,0,3,"always",3,0,0,0,true,0,true]'
}

@test "trace: a NUMA hint" {
	set_kernel /proc/sys/kernel/numa_balancing 1
	trace_json -e fault -- "$TARGETS/causes" numa
	assert_success
	output=${output#*=}
	assert_trace --arg page "${output% *}" '[of("fault") | select(.addr == $page) | .cause][:2]' \
		'["demand-zero","numa-hint"]'
}

@test "report: a recording gives the same events, without root or the files" {
	cp "$RECORDING" /dev/shm/recording
	chmod 644 /dev/shm/recording
	as_user vmview report --json /dev/shm/recording | cmp - "$TRACE"
	rm /dev/shm/recording
}

@test "report: rankings, filters and the summary" {
	run vmview report --by function "$RECORDING"
	assert_line --index 4 --regexp '^ write_pages \(causes\) +1,0[0-9][0-9] .* demand-zero'
	assert_output --partial '3 faults mapped a huge page. Transparent huge pages: always.'
	run vmview report --by section --json "$RECORDING"
	assert_json '[.ranking[0].name, ([.ranking[].faults] | add) == .faults]' '["anon",true]'
	run vmview report --by cause --ascii "$RECORDING"
	assert_line --regexp '^ swap-in +3 +3 .* #$'
	run vmview report --by syscall "$RECORDING"
	assert_line --regexp '^ pread64 +[0-9]+ +- .* 2$'
	run vmview report --by object "$RECORDING"
	assert_line --regexp '^ cold +3 +3 '
	run vmview report --by phase "$RECORDING"
	assert_line --index 4 --regexp '^ causes main '
	run vmview report --events Forks,exit --brief "$RECORDING"
	assert_line --index 1 --regexp '^ +fork +process [0-9]+'
	refute_output --partial 'demand-zero'
	run vmview report --summary "$RECORDING"
	assert_line --index 0 --regexp '^1,[0-9]{3} page faults, [0-9]+ of them before main'
}

@test "report: on a screen of 80 columns, no line is longer" {
	COLUMNS=80 vmview report --ascii "$RECORDING" >"$BATS_TEST_TMPDIR/screen"
	grep -qE "write demand-zero +[0-9a-f]+ causes .bss table\+32768" "$BATS_TEST_TMPDIR/screen"
	# Paths are never cut.
	run -1 grep -E '^[^/]{81}' "$BATS_TEST_TMPDIR/screen"
}
