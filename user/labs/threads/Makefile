# SPDX-License-Identifier: GPL-2.0
PROGRAMS = threads
threads: threads.c
threads: FLAGS = -pthread
include lab.mk
