# SPDX-License-Identifier: GPL-2.0

load helpers

# assert_verdicts PROGRAM 'WAY VERDICT [FUNCTION]'...: as an ordinary user, it names the verdict,
# the function (by default the way's own) and the address that the program said it would touch.
assert_verdicts() {
	local program=$1 row way verdict function said expected=() reports=()

	for row in "${@:2}"; do
		read -r way verdict function <<<"$row"
		run --separate-stderr as_user vmview why --json -- "$TARGETS/$program" "$way"
		((status > 128)) || fail "$way: status $status: $output"
		# shellcheck disable=SC2154
		said=${stderr#addr=}
		reports+=("{\"said\": \"${said%%$'\n'*}\", \"why\": $output}")
		expected+=("$verdict ${function:-$way} true")
	done
	output=${reports[*]}
	assert_json '.said as $said | .why |
		"\(.verdict) \(.function) \(.addr == $said or ($said | startswith("0x") | not))"' \
		"$(printf '%s\n' "${expected[@]}")"
}

setup() {
	skip_tracing_helpers
	ulimit -c 0
	# A smaller stack fills sooner.
	ulimit -S -s 512
}

@test "why: each kind of crash gets its verdict, address and function" {
	set_kernel /proc/sys/vm/nr_hugepages 0
	assert_verdicts crash 'null_call null-pointer' 'huge_frame stack-overflow' \
		'write_constant write-to-readonly' 'execute_data execute-data' 'unmapped unmapped' \
		'no_access no-access' 'non_canonical non-canonical' 'past_end past-end-of-file' \
		'misaligned misaligned' 'divide arithmetic' 'trap illegal-instruction' \
		'no_room_to_report stack-overflow dive' 'kernel_address kernel-address' \
		'no_huge_page bus-error' 'privileged protection-fault'
	assert_verdicts crash-32 'null_member null-pointer' 'overflow_thread stack-overflow dive' \
		'reported null-pointer null_member'
	assert_verdicts crash-O2 'write_literal write-to-readonly'
}

@test "why: the sentence names the pointer, the recursion or the library's complaint" {
	line=$(awk '/the faulty line/ { print NR }' tests/targets/crash.c)
	run -139 vmview why -- "$TARGETS/crash" null_member
	assert_line 'NULL pointer: p is 0, and p->next is 16 B into the struct.'
	assert_line --regexp "^  write to 0x10, where nothing is mapped +null_member crash.c:$line$"
	assert_line --partial 'p->next = other;'

	run -139 vmview why -- "$TARGETS/crash" null_chain
	assert_output --partial 'p->next is 0'
	run -139 vmview why -- "$TARGETS/crash" null_argument
	assert_output --partial 'NULL in null_argument: name.'
	run -134 vmview why -- "$TARGETS/crash" assertion
	assert_output --regexp 'assertion\(\).*depth == 42'
	run -139 vmview why -- "$TARGETS/crash" smashed_return
	assert_output --regexp 'Non-canonical.*returns to 0x4141414141414141.*overwritten.*"AAAAAAAA"'
	run -134 vmview why --brief -- "$TARGETS/crash" double_free
	assert_output --regexp 'Abort: the C library, called from double_free\(\).*double free detected'

	# The compiler's frame is the same each time, so the count must fill the stack, or nearly.
	run -139 vmview why -- "$TARGETS/crash" dive
	assert_line --regexp '^Stack overflow: dive\(\) is .* B a call, and the 512K stack is full'
	[[ $output =~ is\ ([0-9,]+)\ calls\ deep,\ at\ ([0-9]+) ]]
	used=$((${BASH_REMATCH[1]/,/} * BASH_REMATCH[2] / 1024))
	((used > 480 && used <= 512))
}

@test "why: a program that does not crash keeps its output and its status" {
	run -7 --separate-stderr vmview why -- sh -c 'echo hello; exit 7'
	assert_output hello
	assert_equal "$stderr" 'vmview: sh did not crash: it exited with status 7'

	run -0 vmview why --json -o "$BATS_TEST_TMPDIR/report" -- "$TARGETS/crash" survives
	assert_output --regexp '^addr=0x[0-9a-f]+$'
	output=$(<"$BATS_TEST_TMPDIR/report")
	assert_json '[.verdict, .exit_status]' '[null,0]'

	# shellcheck disable=SC2016
	run -143 vmview why -- sh -c 'kill $$'
	assert_output --partial 'was killed by SIGTERM'
	run -1 vmview why -- ./no-such-program
	run -2 vmview why sh -c true
	assert_output --partial "given after '--'"
}
