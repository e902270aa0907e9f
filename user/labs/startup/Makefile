# SPDX-License-Identifier: GPL-2.0
PROGRAMS = startup
startup: startup.c
include lab.mk
