# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

start_target build/targets/binder libz.so.1
explain "tests/targets/binder.c calls the C library through slots that ld.so fills on first use." \
	"It has not called getppid yet."
show "vmview link $PID"

advance_target
explain "Now it has, and the slot holds libc's address."
show "vmview link --brief $PID | grep getppid"
