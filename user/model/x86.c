// SPDX-License-Identifier: GPL-2.0
#include "model/x86.h"

#include <vmview/abi.h>

#define ENTRY_PRESENT (UINT64_C(1) << 0)
#define ENTRY_WRITE (UINT64_C(1) << 1)
#define ENTRY_ACCESSED (UINT64_C(1) << 5)
#define ENTRY_DIRTY (UINT64_C(1) << 6)
#define ENTRY_HUGE (UINT64_C(1) << 7)
#define ENTRY_PROTNONE (UINT64_C(1) << 8) /* Linux's use of the bit in a non-present entry */
#define ENTRY_NO_EXEC (UINT64_C(1) << 63)
#define ENTRY_FRAME UINT64_C(0x000ffffffffff000)

static unsigned int address_bits(unsigned int levels)
{
	return PAGE_BITS + levels * TABLE_INDEX_BITS;
}

const char *x86_machine_name(unsigned int word_size)
{
	return word_size == 4 ? "32-bit x86" : "x86-64";
}

uint64_t x86_user_end(unsigned int levels, unsigned int word_size)
{
	if (word_size == 4)
		return 4 * GIB - 2 * PAGE_BYTES;
	return (UINT64_C(1) << (address_bits(levels) - 1)) - PAGE_BYTES;
}

uint64_t x86_kernel_start(unsigned int levels)
{
	return UINT64_MAX << (address_bits(levels) - 1);
}

bool x86_is_canonical(uint64_t address, unsigned int levels)
{
	return address <= ~x86_kernel_start(levels) || address >= x86_kernel_start(levels);
}

const char *x86_level_name(unsigned int levels, unsigned int depth)
{
	static const char *const from_bottom[VMVIEW_MAX_LEVELS] = { "PTE", "PMD", "PUD", "P4D" };

	return depth ? from_bottom[levels - 1 - depth] : "PGD";
}

unsigned int x86_level_index(unsigned int levels, unsigned int depth, uint64_t address)
{
	return (address >> address_bits(levels - 1 - depth)) & ((1U << TABLE_INDEX_BITS) - 1);
}

char *x86_entry_describe(uint64_t entry, unsigned int levels, unsigned int depth)
{
	const unsigned int below = levels - 1 - depth;
	static const char *const leaf[] = { "4K page", "2M page", "1G page" };

	if (!(entry & ~(ENTRY_ACCESSED | ENTRY_DIRTY)))
		return g_strdup("empty");
	if (!(entry & ENTRY_PRESENT))
		return g_strdup(entry & ENTRY_PROTNONE ?
					"no access; Linux keeps the frame here, inverted" :
					"not present; the other bits are Linux's own");
	if (below >= G_N_ELEMENTS(leaf) || (below && !(entry & ENTRY_HUGE)))
		return g_strdup_printf("next table at 0x%" PRIx64, entry & ENTRY_FRAME);
	return g_strdup_printf(
		"%s, %s, %s%s%s", leaf[below], entry & ENTRY_WRITE ? "writable" : "read-only",
		entry & ENTRY_NO_EXEC ? "no exec" : "executable",
		entry & ENTRY_ACCESSED ? ", accessed" : "", entry & ENTRY_DIRTY ? ", dirty" : "");
}
