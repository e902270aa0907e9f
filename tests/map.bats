#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# How map names and draws an address space. Its figures are checked in pages.bats.

load helpers

# roles_of FACT...: the role that addr gives to each of these addresses.
roles_of() {
	local name addresses=()

	for name; do
		addresses+=("${FACT[$name]}")
	done
	output=$(vmview addr --brief --json "$PID" "${addresses[@]}")
	json '[.addresses[].role] | join(" ")'
}

@test "every way of linking gives one object, with the roles that the program states" {
	local variant relro

	for variant in '' -norelro -packed -lld -nopie -static -static-pie -musl -32 -stripped; do
		start_target "layout$variant"
		[[ $variant == -norelro ]] && relro=data || relro=relro
		assert_equal "$variant: $(roles_of text rodata relro data bss bss_end stack)" \
			"$variant: text rodata $relro data bss bss stack"
	done
	start_target layout-go
	assert_equal "$(roles_of text data bss)" 'text data bss'
}

@test "lld's several mappings at offset 0 are one object, with readelf's bias" {
	local value main

	start_target layout-lld
	main=${FACT[text]}
	value=$(readelf -sW "$TARGETS/layout-lld" | awk '$8 == "main" { print $2 }')
	run -0 vmview map --json "$PID"
	assert_json '[.objects[] | select(.kind == "executable") | .bias] | join(" ")' \
		"$(printf %#x $((main - 0x$value)))"
	assert_json '[.regions[] | select(.offset == 0 and (.path // "" | endswith("-lld")))] | length > 1' true
}

@test "bss starts in the file's last page, goes on anonymously, and is not the heap" {
	# Without randomisation the heap follows bss with no gap.
	start_target setarch -R "$TARGETS/layout-nopie"
	assert_equal "$(roles_of bss bss_end heap)" 'bss bss heap'
	run -0 vmview map --json "$PID"
	assert_json --arg first "${FACT[bss]}" --arg last "${FACT[bss_end]}" '
		[(.regions[] | select(holds($first)) | .role, [.parts[].role], .path != null),
		 (.regions[] | select(holds($last)) | .parts[0].role, .path // "[heap]"),
		 all(.regions[]; [.start, .parts[]."end"] == [.parts[].start, ."end"]),
		 .totals.rss == ([.regions[].rss] | add), .totals.pss == ([.regions[].pss] | add)]' \
		'["data",["data","bss"],true,"bss","[heap]",true,true,true]'
}

@test "the drawing goes from the kernel down to NULL, and fits 80 columns" {
	LC_ALL=C start_target layout
	COLUMNS=80 run -0 vmview "$PID"
	assert_width 80
	assert_line --index 0 --regexp "^layout  pid $PID  x86-64  PIE, randomised  1 thread  asleep"
	assert_output --regexp 'kernel from ff(ff80|0000)0+ up.* stack .*unused.* text +libc.* heap .* bss .* data .* relro .* rodata .* text .* header .*NULL faults'
	refute_output --partial $'\e'

	run -0 vmview "$PID" --ascii --all
	refute_output --regexp '[^ -~'$'\n'']'
	assert_equal "$(grep -c '^ *[0-9a-f]\+ |' <<<"$output")" "$(wc -l <"/proc/$PID/maps")"
	# Whatever special mappings this kernel has are shown by name.
	while read -r name; do
		assert_output --partial "$name"
	done < <(grep -o '\[v.*\]' "/proc/$PID/maps")

	run -0 vmview "$PID" --color=always
	assert_output --partial $'\e['
}

@test "thousands of mappings fold to one screen, and --all lists each" {
	start_target ballast vmas 3000
	run -0 vmview "$PID"
	((${#lines[@]} <= 50))
	assert_output --partial 'mappings are folded'
	assert_equal "$(vmview "$PID" --all | grep -c ' ┃ anon')" \
		"$(vmview "$PID" --json | jq '[.regions[] | select(.role == "anon")] | length')"
}

@test "a process whose main thread has exited is read through a live thread" {
	local source

	start_process layout orphan
	wait_until in_state "$PID" Z
	for source in module procfs; do
		run -0 vmview map --json --source=$source "$PID"
		assert_json '[.pid, any(.regions[]; .role == "text")]' "[$PID,true]"
	done
	run -0 vmview map --json "$(find "/proc/$PID/task" -mindepth 1 -maxdepth 1 ! -name "$PID" -printf %f)"
	assert_json .pid "$PID"
}

@test "symbols come from the mapped file, though it is replaced or in another mount namespace" {
	local copy=/dev/shm/layout.$$

	cp "$TARGETS/layout" "$copy"
	start_user_target "$copy"
	rm "$copy"
	cp "$TARGETS/layout-lld" "$copy"
	run -0 vmview addr --brief --json "$PID" counter
	assert_json '.addresses[0] | [.addr, .object]' "[\"${FACT[data]}\",\"$copy\"]"
	run -0 as_user vmview addr --brief --json "$PID" counter
	assert_json '.addresses[0].addr' "${FACT[data]}"
	rm "$copy"

	start_target unshare -m sh -c "mount -t tmpfs none /mnt && cp $TARGETS/layout /mnt && exec ${AS_USER[*]} /mnt/layout"
	run -0 as_user vmview addr --brief --json "$PID" counter
	assert_json '.addresses[0].addr' "${FACT[data]}"
}

@test "a library that is deleted, truncated or corrupt is said to be, and the rest is shown" {
	local copy=/dev/shm/libz.$$ original=/usr/lib/x86_64-linux-gnu/libz.so.1

	cp "$original" "$copy"
	start_user_target layout open "$copy"
	truncate -s -1000 "$copy"
	run -0 vmview "$PID"
	assert_output --regexp "symbols of $copy.*section table is.truncated"
	assert_equal "$(roles_of function text)" 'text text'

	printf '\377\377\377\377' | dd of="$copy" bs=1 seek=36 conv=notrunc status=none
	run -0 vmview "$PID"
	assert_output --regexp "parts of $copy.*truncated or.corrupt"
	truncate -s 0 "$copy"
	run -0 vmview "$PID"
	assert_output --regexp "parts of $copy.*truncated"
	assert_equal "$(roles_of function text)" 'file text'

	# Its headers are still in memory.
	cp "$original" "$copy"
	start_user_target layout open "$copy"
	rm "$copy"
	run -0 as_user vmview addr --brief --json "$PID" "${FACT[function]}"
	assert_json '[.addresses[0] | .role, .symbol] + [any(.notes[]; contains("deleted"))]' '["text",null,true]'
}

@test "JSON leaves no control for a terminal to act on" {
	local name=$BATS_TEST_TMPDIR/$'\xc2\x9b31m\x7f'

	truncate -s 8K "$name"
	start_target layout map "$name"
	run -0 vmview map --json "$PID"
	assert_output --partial '/\u009b31m\u007f"'
	# shellcheck disable=SC2016
	assert_json --arg name "$name" 'any(.regions[]; .path == $name)' true
}

@test "odd names stay text, and columns stay aligned" {
	local names=('a b' $'line\nbreak' $'\e[31mred' '中文名字' $'bad\xff' 'real (deleted)' 'back\012slash')
	local source expected

	cd "$BATS_TEST_TMPDIR"
	truncate -s 8K "${names[@]}" gone
	start_target layout map "${names[@]}" gone
	rm gone
	expected='[["\u001b[31mred",false],["a b",false],["back\\012slash",false],["bad�",false],["gone",true],["line\nbreak",false],["real (deleted)",false],["中文名字",false]]'
	for source in module procfs; do
		run -0 vmview map --json --source=$source "$PID"
		iconv -f UTF-8 -t UTF-8 <<<"$output" >/dev/null
		assert_json --arg here "$PWD/" \
			'[.regions[] | select(.path // "" | startswith($here)) | [(.path | ltrimstr($here)), .deleted]] | sort' \
			"$expected"
	done
	run -0 vmview map --all "$PID"
	refute_output --partial $'\e'
	assert_line --index 0 --partial 'a) \x1b[31m\x0a\xff  pid'
	assert_output --partial 'line\x0abreak'
	# Each Chinese character takes two columns.
	output=$(grep ' ┃ file' <<<"$output" | sed 's/中文名字/12345678/; s/ r--.*//; s/┃/|/' | awk '{ print length }' | sort -u)
	assert_output --regexp '^[0-9]+$'
}

@test "what cannot be shown gets its cause and the right status" {
	local source

	start_target predicaments forked
	kill -KILL "${FACT[child]}"
	wait_until in_state "${FACT[child]}" Z
	for source in module procfs; do
		run -1 vmview --source=$source "${FACT[child]}"
		assert_output --partial 'is a zombie'
	done
	run -1 vmview 4194303
	assert_output 'vmview: no such process: 4194303'
	run -1 vmview pages 2
	assert_output --partial 'kernel thread'
	run -1 as_user vmview "$PID"
	assert_output --regexp 'permission denied.*sudo'
	run -1 as_user vmview --source=module "$PID"
	assert_output --partial 'only root'
	run -1 vmview pages "$PID" 1000-2000
	assert_output --partial 'nothing mapped in 1000-2000'
	run -1 sh -c "vmview $PID >/dev/full"
	assert_output --partial 'No space left'
	run -2 vmview mpa 1
	run -2 vmview map 12x
	run -2 vmview pages "$PID" 2000-1000
	run -2 vmview pages "$PID" haep
	run -2 vmview --source=magic "$PID"
	run -0 vmview pages " $PID"$'\r' STACK
}

@test "an execve during the walk is reported, with what was seen until then" {
	local source walker log=$BATS_TEST_TMPDIR/log

	for source in module procfs; do
		start_target "$TARGETS/layout" exec
		: >"$log"
		# This stops vmview at its second read of the mappings.
		strace -D -o "$log" -P /sys/kernel/debug/vmview/records -P "/proc/$PID/smaps" -e read \
			-e inject=read:signal=STOP:when=2 vmview --source=$source "$PID" &>"$log.out" 3>&- &
		walker=$!
		wait_until grep -q 'stopped by' "$log"
		advance_target
		kill -CONT "$walker"
		wait "$walker" && status=0 || status=$?
		output=$(<"$log.out")
		assert_failure 1
		assert_output --regexp 'NULL faults.*Incomplete.*called execve while it was being read'
	done
}

@test "doctor names what is missing, and the remedy" {
	run -0 vmview doctor --json
	assert_json '[.checks[] | select(.ok) | .name] | join(" ")' 'privileges module debugfs lockdown btf thp'
	run -0 as_user vmview doctor
	assert_line --regexp 'NO +module .*sudo'

	start_target layout
	run -0 unshare -m sh -c "umount -l /sys/kernel/debug; mount -t tmpfs none /sys/kernel/btf
		vmview doctor; vmview $PID"
	assert_line --regexp 'NO +debugfs .*mount -t debugfs'
	assert_line --regexp 'NO +btf'
	assert_output --regexp 'NULL faults.*From /proc.*debugfs is not mounted'

	rmmod vmview
	run vmview "$PID"
	insmod "$VMVIEW_MODULE"
	assert_success
	assert_output --regexp 'NULL faults.*not loaded \(insmod'
}

# Each costs about a tenth of a small map's time. GLib's regular expressions would bring in PCRE.
@test "vmview loads no library at its start but those that it must" {
	run -0 readelf --dynamic build/vmview
	assert_equal "$(sed -n 's/.*NEEDED.*\[\(lib[^.]*\).*/\1/p' <<<"$output" | sort | xargs)" \
		'libc libdw libelf libz'
}
