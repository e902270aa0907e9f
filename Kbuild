# SPDX-License-Identifier: GPL-2.0
obj-m := vmview.o
vmview-y := $(addprefix kmod/, main.o binary.o text.o query.o target.o batch.o walk.o vma.o \
	span.o shmem.o pgtable.o memory.o stack.o arch_x86.o)
ccflags-y := -I$(src)/include

# Only for `make stress`: see kmod/race.h.
vmview-$(VMVIEW_RACES) += kmod/race.o
ccflags-$(VMVIEW_RACES) += -DVMVIEW_RACES
