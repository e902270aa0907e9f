# SPDX-License-Identifier: GPL-2.0
PROGRAMS = translate
translate: translate.c
include lab.mk
