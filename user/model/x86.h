/* SPDX-License-Identifier: GPL-2.0 */
/* Pages and page tables on x86-64. */
#ifndef MODEL_X86_H
#define MODEL_X86_H

#include "model/base.h"

#define PAGE_BITS 12
#define PAGE_BYTES (UINT64_C(1) << PAGE_BITS)
#define HUGE_PAGE_BITS 21
#define TABLE_INDEX_BITS 9
#define LARGEST_PAGE_BITS (HUGE_PAGE_BITS + TABLE_INDEX_BITS)

static inline uint64_t page_down(uint64_t address)
{
	return address & ~(PAGE_BYTES - 1);
}

static inline uint64_t page_up(uint64_t address)
{
	return page_down(address + PAGE_BYTES - 1);
}

const char *x86_machine_name(unsigned int word_size);
uint64_t x86_user_end(unsigned int levels, unsigned int word_size);
uint64_t x86_kernel_start(unsigned int levels);
bool x86_is_canonical(uint64_t address, unsigned int levels);

/* A depth counts from 0, the top table of a machine with that many levels. */
const char *x86_level_name(unsigned int levels, unsigned int depth);
unsigned int x86_level_index(unsigned int levels, unsigned int depth, uint64_t address);

/* What a page-table entry's bits say, in words. The caller frees it. */
char *x86_entry_describe(uint64_t entry, unsigned int levels, unsigned int depth);

#endif
