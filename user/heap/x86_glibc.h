/* SPDX-License-Identifier: GPL-2.0 */
/* The parts of glibc's layout that depend on the machine, in bytes. */
#ifndef HEAP_X86_GLIBC_H
#define HEAP_X86_GLIBC_H

#include "model/base.h"

#define MALLOC_ALIGNMENT 16
#define TLS_ALIGNMENT 64
/* Kept below the static blocks, for libraries that dlopen brings. */
#define TLS_SURPLUS 1664
#define TLS_SURPLUS_IF_STATIC 800
#define DESCRIPTOR_MAX 0x940

struct x86_glibc {
	/* struct pthread, which the thread pointer points at */
	uint64_t descriptor_size, list_offset, tid_offset, robust_offset;
	uint64_t heap_max; /* the size and alignment of each mapping of a thread arena */
	unsigned int fastbins;
};

static inline struct x86_glibc x86_glibc(size_t word)
{
	if (word == sizeof(uint32_t))
		return (struct x86_glibc){ 0x4c0, 0x60, 0x68, 0x6c, MIB, 11 };
	return (struct x86_glibc){ DESCRIPTOR_MAX, 0x2c0, 0x2d0, 0x2e0, 64 * MIB, 10 };
}

#endif
