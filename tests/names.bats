#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Names for anonymous memory, against the addresses that the target itself reports.

load helpers

# assert_named FACT:EXPECTED...: each is the role, tid and guess of the part that holds the fact.
assert_named() {
	local pair addresses='' expected=()

	for pair; do
		addresses+="${addresses:+,}\"${FACT[${pair%%:*}]}\""
		expected+=("${pair#*:}")
	done
	assert_json 'def key: [length, .]; [('"$addresses"') as $at | first(.regions[].parts[] |
		select((."end" | key) > ($at | key))) |
		[.role, .tid // empty, if .guess then "guess" else empty end] | join("/")] | join(" ")' \
		"${expected[*]}"
}

assert_glibc_names() {
	FACT['guard1']=$(printf '%#x' $((FACT['base1'] - 1)))
	FACT['room1']=$(printf '%#x' $((FACT['small1'] + 500000)))
	assert_named "local0:stack/$PID" "counter0:tls/$PID" "errno0:tls/$PID" small0:heap \
		"guard1:guard/${FACT[tid1]}" "base1:stack/${FACT[tid1]}" "local1:stack/${FACT[tid1]}" \
		"counter1:tls/${FACT[tid1]}" "errno2:tls/${FACT[tid2]}" small1:heap room1:reserved \
		upper:heap lower:heap plain:anon lowest:heap \
		"local5:stack/${FACT[tid5]}" "counter5:tls/${FACT[tid5]}" local6:stack
}

@test "names: stacks, guards, TLS, arenas and large blocks, the same from both sources" {
	local parts

	start_user_target named
	run -0 vmview map "$PID" --json --source=module
	assert_glibc_names
	parts=$(json '[.regions[].parts]')
	# Each arena is 64 MiB of addresses, and the blocks are parts of one VMA.
	assert_json '[.regions[] | select(.parts[0].name // "" | test("arena"))] |
		[(map(.size) | add) / 67108864, (map(select(.role == "reserved").rss) | add)]' '[6,0]'
	assert_json '.regions[] | select(holds("'"${FACT[plain]}"'")) | holds("'"${FACT[lower]}"'")' true

	run -0 as_user vmview map "$PID" --json
	assert_json '[.regions[].parts]' "$parts"

	run -0 vmview "$PID"
	assert_line --regexp "stack +thread ${FACT[tid1]} "
	assert_line --regexp 'heap +thread arena .* 64M'
	assert_line --regexp 'heap +large malloc block .* 1028K'
}

@test "names: 32-bit, static, glibc 2.41 and musl" {
	local program

	for program in named-32 named-static; do
		start_target "$program"
		run -0 vmview map "$PID" --json
		assert_glibc_names
	done
	start_target "${ON_GLIBC_241[@]}" "$TARGETS/named"
	run -0 vmview map "$PID" --json --source=procfs
	assert_glibc_names

	start_target named-musl
	run -0 vmview map "$PID" --json
	assert_named "local2:stack/${FACT[tid2]}" "counter2:tls/${FACT[tid2]}" \
		"local3:stack/${FACT[tid3]}" local5:anon
	assert_json '[.regions[].parts[].name // empty | select(test("malloc|arena"))]' '[]'
}

@test "names: stacks that the kernel has merged, and addr, which loads no pages" {
	start_target named 40
	run -0 vmview map "$PID" --json
	assert_json '[.regions[].parts[] | select(.role == "stack" and .tid)] | unique_by(.tid) | length' \
		"$(awk '/^Threads:/ { print $2 }' "/proc/$PID/status")"
	assert_json '[.regions[].parts | length] | max > 30' true

	run -0 vmview addr "$PID" --json --brief "${FACT[local7]}" "${FACT[counter8]}" "${FACT[lowest]}"
	assert_json '[.addresses[] | .role, .tid]' \
		"[\"stack\",${FACT[tid7]},\"tls\",${FACT[tid8]},\"heap\",null]"
}

@test "names: addr gives each thread's copy of a thread-local variable" {
	local program thread name expected

	cp "$TARGETS/named" "$VMVIEW_DEBIAN13/named"
	for program in named named-32 named-static "chroot $VMVIEW_DEBIAN13 /named"; do
		# shellcheck disable=SC2086
		start_target $program
		expected=()
		for name in counter errno; do
			for thread in 0 1 2 3 4 5; do
				expected+=("${FACT[tid$thread]}:${FACT[$name$thread]}")
			done
		done
		run -0 vmview addr "$PID" --json --brief own_counter errno
		assert_json '[.addresses[] | "\(.tid):\(.addr)"] | join(" ")' "${expected[*]}"
	done
}

@test "names: a thread's block from before a dlclose is not the new library's" {
	start_target reloaded "$TARGETS/reloaded.so"
	run -0 vmview addr "$PID" --json --brief visits
	assert_json '[.addresses[].addr] | join(" ")' "${FACT[visits]}"
}
