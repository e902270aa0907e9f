# SPDX-License-Identifier: GPL-2.0
PROGRAMS = cow
cow: cow.c
include lab.mk
