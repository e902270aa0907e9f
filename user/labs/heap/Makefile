# SPDX-License-Identifier: GPL-2.0
PROGRAMS = heap
heap: heap.c
include lab.mk
