# SPDX-License-Identifier: GPL-2.0
# vmview link against readelf, objdump, LD_DEBUG=bindings and what its targets know.

load helpers

INTERPOSER=$TARGETS/libinterposer.so
BINDINGS=$BATS_TEST_TMPDIR/bindings
# shellcheck disable=SC2016
SLOT='def slot($name): .got[] | select(.symbol == $name); def file: split("/")[-1];
	def object($name): first(.objects[] | select(.soname == $name));'

# Sets $output, without the cost of run.
link() {
	output=$(vmview link --json "$PID" "$@")
}

# start_logged COMMAND...: a target whose loader tells of each binding.
start_logged() {
	start_target "$@" 2>"$BINDINGS"
}

# What vmview said in $output, a line for each thing.
claims() {
	# shellcheck disable=SC2016
	json '.objects[] | select(.origin != "vdso") |
		["object", .path, .bias, .loaded_as // "-", .soname // "-", "\(.bind_now)", .relro, .origin],
		((["relocations", .relocations[]?], ["got", .got[], .copies[]]) | .[0] as $table | .[1:][] |
			[$table, .slot, .type, .symbol // "-", .version // "-", .plt // "-", .kind // "-",
			.object // "-"]) | join(" ")'
}

# assert_truthful [BINDINGS]: compares $output with the binutils, and with the loader's log.
assert_truthful() {
	local files work=$BATS_TEST_TMPDIR

	claims >"$work/claims"
	mapfile -t files < <(awk '$1 == "object" { print $2 }' "$work/claims")
	# Given one file, readelf would not name it.
	readelf -dlrW -wN "${files[@]}" "${files[0]}" >"$work/readelf"
	objdump -WN -d -j .plt -j .plt.sec -j .plt.got "${files[@]}" >"$work/objdump"
	awk -f tests/link.awk "$work"/{claims,readelf,objdump} "$@"
}

# write_word ADDRESS VALUE: changes the target's memory.
write_word() {
	local shift bytes=''

	for shift in {0..56..8}; do
		printf -v bytes '%s\\x%02x' "$bytes" $(($2 >> shift & 255))
	done
	printf %b "$bytes" | dd of="/proc/$PID/mem" bs=8 seek=$(($1 / 8)) conv=notrunc status=none
}

@test "a preload, dlopen and dlmopen; a slot is bound by its first call" {
	start_logged env LD_DEBUG=bindings LD_PRELOAD="$INTERPOSER" binder libz.so.1
	link --relocations
	assert_truthful "$BINDINGS"
	assert_json "$SLOT"'[.objects[] | .origin], (.objects[0] | .pie, .binding,
		(slot("getuid") | .kind, (.object, .interposes | file)),
		(slot("getppid") | .state, .predicted, (.object | file)),
		(slot("free") | .value, .interposes), (slot("__gmon_start__") | .kind, .object),
		(slot("strlen") | .kind, (.points_to.symbol | test("^__strlen_."))),
		(slot("time") | (.object | file), .points_to.object),
		(.copies[] | .symbol, .value, (.object | file)),
		(.relocations[] | select(.slot == "'"${FACT[pointers]}"'") | .value, .points_to.symbol),
		(.got_constants[2].points_to.symbol | startswith("_dl_runtime_resolve"))),
		(object("libc.so.6") | slot("stdout") | .kind, (.object | file))' \
		"$(printf '%s\n' '["executable","vdso","preload","needed","interpreter","dlopen"]' \
			true lazy symbol libinterposer.so libc.so.6 waiting true libinterposer.so \
			"${FACT[free]}" null weak null ifunc true libc.so.6 '[vdso]' \
			stdout "${FACT[stdout]}" libc.so.6 "${FACT[counter]}" counter true copy binder)"

	COLUMNS=80 run -0 vmview link "$PID"
	assert_output --regexp '^binder binds lazily: [0-9]+ of its'
	assert_output --partial ' ○ getppid '
	assert_output --partial 'libinterposer, interposed on libc'
	assert_output --partial '└─ libz.so.1 (dlopen)'
	advance_target
	COLUMNS=80 vmview link --ascii -sgr "$PID" binder libz >"$BATS_TEST_TMPDIR/screen"
	grep -q '^ \* getppid ' "$BATS_TEST_TMPDIR/screen"
	run -1 awk 'length > 80 { print; wide = 1 } END { exit !wide }' "$BATS_TEST_TMPDIR/screen"

	start_target binder +libz.so.1
	link
	assert_json '[.objects[] | select(.namespace == 1) | .soname],
		([.objects[].got[].kind] | index("changed"))' $'["libz.so.1","libc.so.6"]\nnull'
}

@test "binding mode and write protection are separate, for each way to link" {
	local variant binding relro writable all='' expected=''

	while read -r variant binding relro writable; do
		start_target "binder-$variant"
		link --relocations "binder-$variant"
		all+=$output expected+="$variant $binding $relro $writable bound"$'\n'
	done <<-END
		now now full false
		norelro now none true
		noplt lazy partial false
		ibt lazy partial true
		fixed lazy partial true
		relr lazy partial true
		lld lazy partial true
		32 lazy partial true
		32-fixed lazy partial true
		musl now partial true
	END
	output=$all
	assert_truthful
	assert_json "$SLOT"'.objects[0] | [(.path | file[7:]), .binding, .relro,
		(slot("getuid") | "\(.writable)", .state)] | join(" ")' "${expected%?}"

	start_target env LD_BIND_NOW=1 binder
	link binder
	assert_json '.objects[0] | [.binding, .bind_now, all(.got[]; .state == "bound")]' \
		'["now",false,true]'
}

@test "32-bit and static programs, and the names of PLT stubs" {
	local variant stub all=''

	start_logged env LD_DEBUG=bindings binder-32
	link
	assert_truthful "$BINDINGS"
	stub=$(json "$SLOT"'.objects[0] | slot("getppid").plt')
	run -0 vmview addr --brief --json "$PID" "$stub+6" getppid@plt
	assert_json '[.addresses[0].symbol, .addresses[1].addr]' "[\"getppid@plt\",\"$stub\"]"

	for variant in static static-pie; do
		start_target "binder-$variant"
		link
		all+=$output
	done
	output=$all
	assert_truthful
	assert_json "$SLOT"'.objects[0] | [.binding, (slot("strlen") | .kind, .plt != null,
		(.points_to.symbol | test("^__strlen_.")))]' $'[null,"ifunc",true,true]\n[null,"ifunc",true,true]'
}

@test "before the loader nothing is relocated, and at the entry point no function is bound" {
	output=$(vmview link --json --at entry -- "$TARGETS/binder")
	assert_json '[.objects[0].got[] | [.type[9:], .state]] | unique' \
		'[["GLOB_DAT","bound"],["JUMP_SLOT","waiting"]]'
	output=$(vmview link --json --at _dl_start -- "$TARGETS/binder")
	assert_json '[.objects[0].got[] | select(.writable).kind // empty] | unique' '["unrelocated"]'
}

@test "python3 and a test program on glibc 2.36 and 2.41" {
	local script='import _signal as signal; print("sleeps=1\nready", flush=True); signal.pause()'
	local root

	for root in / "$VMVIEW_DEBIAN13"; do
		start_logged chroot "$root" /usr/bin/env LD_DEBUG=bindings /usr/bin/python3 -ISc "$script"
		link
		assert_truthful "$BINDINGS"
	done
	start_logged env LD_DEBUG=bindings "${ON_GLIBC_241[@]}" "$TARGETS/binder-relr"
	link
	assert_truthful "$BINDINGS"
	assert_json '.objects[0].path' "$TARGETS/binder-relr"
}

@test "sections agree with readelf and smaps, from both sources, and looking changes nothing" {
	local source before expected

	start_user_target binder
	before=$(grep -E '^(Rss|Anonymous):' "/proc/$PID/smaps")
	expected=$(readelf -SW "$TARGETS/binder" |
		awk '{ sub(/.*\] /, "") } $7 ~ /A/ { print $1, "0x" $3, "0x" $5 }' |
		xargs printf '%s %d %d\n')
	for source in module procfs; do
		vmview link --source="$source" --all --sections "$PID" >/dev/null
		link --source="$source" binder
		# shellcheck disable=SC2016
		assert_json '.objects[0] | (.bias | hex) as $bias | .sections[] |
			"\(.name) \((.start | hex) - $bias) \((."end" | hex) - (.start | hex))"' "$expected"
		# Of bss, the page that it shares with .data and the one that was written are in RAM.
		assert_json '.objects[0].sections[] | select(.name == ".text").dirty,
			(select(.name == ".bss") | (.regions | length), .dirty == .resident,
				.resident - (4096 - (.start | hex) % 4096))' $'0\n2\ntrue\n4096'
	done
	run -0 as_user vmview link --sections "$PID" libc
	assert_output --regexp ' \.text +[0-9a-f]+ +[0-9]+K +[0-9]+K +0 +[0-9]+K +0'
	assert_equal "$(grep -E '^(Rss|Anonymous):' "/proc/$PID/smaps")" "$before"

	run -1 vmview link "$PID" libnothing
	assert_output --partial "no object called 'libnothing'"
}

@test "a GOT that is swapped out or absent is said to be, and stays so" {
	local advice reason source

	for reason in swapped absent; do
		# MADV_PAGEOUT and MADV_DONTNEED. The first passes over pages that another CPU holds.
		[[ $reason == swapped ]] && advice=21 || advice=4
		start_target taskset 1 env ADVICE="$advice" binder "$INTERPOSER"
		for source in module procfs; do
			link --source="$source" libinterposer
			assert_json '[.objects[0].got[] | [.state, .value, .unknown]] | unique' \
				"[[null,null,\"$reason\"]]"
		done
		run -0 vmview link "$PID" libinterposer
		assert_output --partial "its page is $reason"
	done
}

@test "an overwritten slot, a loader's list that loops, and a damaged file" {
	local library=$BATS_TEST_TMPDIR/$'lib\e[31m.so' slot map dynamic

	cp "$INTERPOSER" "$library"
	start_target binder "$library"
	link binder
	read -r slot map < <(json "$SLOT"'.objects[0] |
		"\(slot("getuid").slot) \(.got_constants[1].value)"')
	write_word "$slot" "${FACT[free]}"
	write_word $((map + 24)) "$map"
	# DT_STRTAB and DT_STRSZ with absurd values, then DT_NULL.
	dynamic=$(readelf -lW "$library" | awk '$1 == "DYNAMIC" { print $2 }')
	printf '\5\0\0\0\0\0\0\0\1\1\1\1\1\1\1\1\12\0\0\0\0\0\0\0\377\377\377\377\377\377\377\177\0\0\0\0\0\0\0\0' |
		dd of="$library" bs=1 seek=$((dynamic)) conv=notrunc status=none

	link
	assert_json "$SLOT"'.objects[0] | slot("getuid") | [.kind, .object, .points_to.symbol]' \
		'["changed",null,"free"]'
	run -0 vmview link "$PID" binder "$library"
	assert_output --partial "The loader's list of objects is"
	assert_output --partial 'lib\x1b[31m.so are incomplete'
	assert_output --partial 'changed to libc free'
}
