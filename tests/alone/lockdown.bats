#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0
# Lockdown can only be tightened, so these run in this order, in a boot of their own.

load ../helpers

LOCKDOWN=/sys/kernel/security/lockdown

@test "under integrity lockdown the module still serves" {
	echo integrity >$LOCKDOWN
	assert_regex "$(<$LOCKDOWN)" '\[integrity\]'

	run -0 "$TARGETS/module-access" root
	assert_output 'open=ok read=ok seek=ok'
	output=$(vmview addr --json $$ main)
	assert_json '[.source, (.addresses[0].bytes | length > 0)]' '["module",true]'
}

@test "under confidentiality lockdown it refuses even an open file, and vmview says why" {
	run -0 "$TARGETS/module-access" root-in-lockdown
	assert_output 'open=EPERM read=EPERM seek=EPERM'
	assert_regex "$(<$LOCKDOWN)" '\[confidentiality\]'

	run -0 vmview $$
	assert_output --partial 'confidentiality lockdown'
	assert_output --partial "main thread"
	run -1 vmview --source=module $$
	assert_output --regexp '^vmview: confidentiality lockdown .*lockdown=integrity'
	run -1 vmview trace -- /bin/true
	assert_output --regexp '^vmview: .*confidentiality lockdown'
}
