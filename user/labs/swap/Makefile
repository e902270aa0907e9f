# SPDX-License-Identifier: GPL-2.0
PROGRAMS = swap
swap: swap.c
include lab.mk
