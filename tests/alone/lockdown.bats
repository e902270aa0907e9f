#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Lockdown can only be tightened, so these run in this order, in a boot of their own.

load ../helpers

LOCKDOWN=/sys/kernel/security/lockdown

@test "under integrity lockdown the module still serves" {
	echo integrity >$LOCKDOWN
	assert_regex "$(<$LOCKDOWN)" '\[integrity\]'

	assert grep -q "^$$ " /sys/kernel/debug/vmview/tasks
	output=$(vmview addr --json $$ main)
	assert_json '[.source, (.addresses[0].bytes | length > 0)]' '["module",true]'
}

@test "under confidentiality lockdown it refuses even an open file, and vmview says why" {
	local file

	exec {file}</sys/kernel/debug/vmview/layout
	echo confidentiality >$LOCKDOWN
	run -1 cat - /sys/kernel/debug/vmview/* <&"$file"
	assert_equal "${#lines[@]}" 7
	assert_equal "$(grep -c ': Operation not permitted$' <<<"$output")" 7

	run -0 vmview $$
	assert_output --partial 'confidentiality lockdown'
	assert_output --partial "main thread"
	run -1 vmview --source=module $$
	assert_output --regexp '^vmview: confidentiality lockdown .*lockdown=integrity'
}
