# SPDX-License-Identifier: GPL-2.0
PROGRAMS = dive
dive: dive.c
include lab.mk
