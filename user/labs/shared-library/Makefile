# SPDX-License-Identifier: GPL-2.0
PROGRAMS = client libtally.so.1.0.0

libtally.so.1.0.0: tally.c
libtally.so.1.0.0: private FLAGS = -fPIC -shared -Wl,-soname,libtally.so.1

libtally.so.1: libtally.so.1.0.0
	ln -sf $< $@

client: client.c libtally.so.1
client: private FLAGS = -L. -l:libtally.so.1 -Wl,-rpath,'$$ORIGIN'
include lab.mk
