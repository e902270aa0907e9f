# SPDX-License-Identifier: GPL-2.0
PROGRAMS = layout layout-fixed layout-32
$(PROGRAMS): layout.c
layout-fixed: FLAGS = -fno-PIE -no-pie
layout-32: FLAGS = -m32
include lab.mk
