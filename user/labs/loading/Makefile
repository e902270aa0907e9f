# SPDX-License-Identifier: GPL-2.0
PROGRAMS = hello
hello: hello.c
include lab.mk
