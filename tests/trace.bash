# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the tests of tracing share.

# trace_json ARGUMENT...: traces into $TRACE, with the command's own output in $output.
trace_json() {
	TRACE=$BATS_TEST_TMPDIR/trace.json
	run vmview trace --json -o "$TRACE" "$@"
}

# assert_trace [JQ-OPTION]... FILTER EXPECTED: the filter gets all the events of $TRACE as an array.
assert_trace() {
	local output

	output=$(<"$TRACE")
	assert_json --slurp "${@:1:$#-2}" '
		def of($type): .[] | select(.type == $type);
		def counted: of("fault") | select(.cause != "segv" and .cause != "bus");
		'"${*:$#-1:1}" "${!#}"
}

# Nothing was lost, and each task's count is the kernel's.
assert_exact() {
	assert_trace '[(last | .type, .lost, .gap), ([of("exit") | .traced == .kernel] | unique)]' \
		'["summary",0,0,[true]]'
}

probes_are_gone() {
	[[ -z $(</sys/kernel/tracing/enabled_functions) ]]
}
