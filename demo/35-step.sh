# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

explain "tests/targets/journey.c adds up three numbers. Here is its second call of sum()," \
	"an instruction at a time. On a terminal, 'vmview step' without -n is driven by keys."
show "vmview step --at sum --hit 2 -n 12 -- build/targets/journey"
