# SPDX-License-Identifier: GPL-2.0
PROGRAMS = odd
odd: odd.c
include lab.mk
