# SPDX-License-Identifier: GPL-2.0
PROGRAMS = calls calls-32 calls-optimised keep triple stale
calls calls-32 calls-optimised: calls.c
calls-32: FLAGS = -m32 -fno-PIE -no-pie
calls-optimised: FLAGS = -O2
keep: keep.c
keep: FLAGS = -Og
triple: triple.c
stale: stale.c
stale: FLAGS = -Wno-uninitialized
include lab.mk
