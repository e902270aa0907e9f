# SPDX-License-Identifier: GPL-2.0
PROGRAMS = ask ask-32 clock descriptors
ask ask-32: ask.c
ask: FLAGS = -Wl,-z,now
ask-32: FLAGS = -m32 -fno-PIE -no-pie -Wl,-z,now
clock: clock.c
clock: FLAGS = -Wl,-z,now
descriptors: descriptors.c
include lab.mk
