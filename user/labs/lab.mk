# SPDX-License-Identifier: GPL-2.0
# How every lab is built. Its Makefile names PROGRAMS, and for each the sources and any more FLAGS.

# Lessons depend on the code that these give, so nothing is left to the compiler's defaults or to
# CFLAGS. Sources are named relative to the lab, which can then be installed anywhere.
COMPILE = gcc -std=gnu11 -D_GNU_SOURCE -Wall -g -ffile-prefix-map="$$PWD"=. -O0 \
	-fno-stack-protector -fno-stack-clash-protection -fcf-protection=none -U_FORTIFY_SOURCE \
	-fPIE -pie -Wl,-z,lazy,-z,relro,-z,separate-code,-z,noexecstack

FLAGS =
.DEFAULT_GOAL := all
.PHONY: all
all: $(PROGRAMS)

$(PROGRAMS): Makefile lab.mk lab.h
	$(COMPILE) -o $@ $(filter %.c %.o,$^) $(FLAGS)
