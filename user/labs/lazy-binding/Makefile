# SPDX-License-Identifier: GPL-2.0
PROGRAMS = lazy eager
$(PROGRAMS): lazy.c
eager: FLAGS = -Wl,-z,now
include lab.mk
