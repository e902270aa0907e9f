# SPDX-License-Identifier: GPL-2.0
PROGRAMS = sections trespass trespass-execstack
sections: sections.c
trespass trespass-execstack: trespass.c
trespass-execstack: FLAGS = -Wl,-z,execstack
include lab.mk
