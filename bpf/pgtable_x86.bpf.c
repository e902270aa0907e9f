// SPDX-License-Identifier: GPL-2.0
/* Reads page tables through the direct map, with no lock: a stale table is only a stale answer. */
#include "probes.h"

#define ENTRY_HUGE 0x80
/* 46 bits, which leaves out the bit that marks encrypted memory. */
#define ENTRY_ADDRESS 0x3ffffffff000UL
#define LEVEL_BITS 9
#define TOP_SHIFT 48
#define GIB_SHIFT 30
#define MAX_GIBS 65536

extern void *bpf_rdonly_cast(const void *object, __u32 type) __ksym __weak;

/* It came with bpf_rdonly_cast(), in Linux 6.2, and unlike a function it can be tested for. */
enum bpf_map_type___new {
	BPF_MAP_TYPE_CGRP_STORAGE___new
};

/*
 * Makes up to 16 words readable: in place where the kernel allows, which is many times cheaper than
 * the helper, or else in `copy`. Any struct that begins with that many words would do for the cast.
 */
static __always_inline const __u64 *words_at(const void *address, __u64 *copy, __u32 count)
{
	if (bpf_core_enum_value_exists(enum bpf_map_type___new, BPF_MAP_TYPE_CGRP_STORAGE___new))
		return bpf_rdonly_cast(address, bpf_core_type_id_kernel(struct pt_regs));
	bpf_probe_read_kernel(copy, count * sizeof(*copy), address);
	return copy;
}

static __always_inline __u64 word_load(const void *address)
{
	__u64 copy;

	return *words_at(address, &copy, 1);
}

/* It lives here because the linker takes a kernel function from one file only. */
__u64 kernel_word(__u64 address)
{
	return word_load((const void *)address);
}

__noinline int pgtable_walk(__u64 root, __u64 address, struct leaf *leaf)
{
	const __u64 *table = (const __u64 *)root;

	if (!leaf)
		return 0;
#pragma unroll
	for (__u64 shift = TOP_SHIFT; shift >= PAGE_SHIFT; shift -= LEVEL_BITS) {
		__u64 entry;

		if (shift == TOP_SHIFT && control.levels < 5)
			continue;
		entry = word_load(&table[(address >> shift) % TABLE_ENTRIES]);
		if (shift == PAGE_SHIFT ||
		    (entry & (ENTRY_PRESENT | ENTRY_HUGE)) != ENTRY_PRESENT) {
			leaf->entry = entry;
			leaf->shift = shift;
			leaf->table = shift == PAGE_SHIFT ? (__u64)table : 0;
			break;
		}
		table = (const __u64 *)(control.direct_map + (entry & ENTRY_ADDRESS));
	}
	return 0;
}

struct count {
	const __u64 *entries;
	__u64 present;
};

static long chunk_count(__u64 index, struct count *count)
{
	__u64 copy[PROBE_CHUNK_ENTRIES];
	const __u64 *chunk =
		words_at(count->entries + index * PROBE_CHUNK_ENTRIES, copy, PROBE_CHUNK_ENTRIES);

#pragma unroll
	for (int i = 0; i < PROBE_CHUNK_ENTRIES; i++)
		count->present += chunk[i] & ENTRY_PRESENT;
	return 0;
}

/* How many of the entries are present. */
int pgtable_count(__u64 entries, __u32 chunks)
{
	struct count count = { (const __u64 *)entries, 0 };

	/* An unknown start spares the verifier from following the sum round by round. */
	count.present = control.direct_map & ENTRY_PRESENT;
	bpf_loop(chunks, chunk_count, &count, 0);
	return count.present;
}

static long guess_check(__u64 guess, const __u64 *root)
{
	struct leaf leaf = {};
	__u64 offset;

	control.levels = 4 + guess % 2;
	control.direct_map = ((*root >> GIB_SHIFT) - guess / 2) << GIB_SHIFT;
	pgtable_walk(*root, *root, &leaf);
	offset = (1UL << leaf.shift) - 1;
	if ((leaf.entry & ENTRY_PRESENT) &&
	    control.direct_map + (leaf.entry & ENTRY_ADDRESS & ~offset) + (*root & offset) == *root)
		return 1;
	control.direct_map = 0;
	return 0;
}

/*
 * Finds the direct map and the depth of the tables, without symbols, which kptr_restrict
 * hides. The top table lies in the direct map, which starts on a GiB: the right guess is
 * the one under which the table's own address translates to itself.
 */
int pgtable_locate(__u64 root)
{
	bpf_loop(2 * MAX_GIBS, guess_check, &root, 0);
	return 0;
}
