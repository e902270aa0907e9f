# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash

explain "tests/targets/prefork.c fills a table and forks. A write by the child copies a page;" \
	"once the child has gone, a write by the parent reuses it."
show "vmview cow -- build/targets/prefork"

explain "These Python workers only read their parent's list, but reading changes reference counts."
show "vmview cow --summary -- /usr/bin/python3 tests/targets/prefork.py"
