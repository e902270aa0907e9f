# SPDX-License-Identifier: GPL-2.0
PROGRAMS = touch file
touch: touch.c
file: file.c
include lab.mk
