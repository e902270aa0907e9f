# SPDX-License-Identifier: GPL-2.0
PROGRAMS = linked hello hello-static
linked: main.o twice.o compare.c
hello hello-static: hello.c
hello-static: FLAGS = -static -no-pie

%.o: %.c Makefile lab.mk lab.h
	$(COMPILE) -c -o $@ $<
include lab.mk
