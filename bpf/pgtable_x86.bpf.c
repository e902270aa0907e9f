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

/* Only later versions of libbpf declare it. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
extern void *bpf_rdonly_cast(const void *obj, __u32 btf_id) __ksym __weak;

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

struct scan {
	const __u64 *table;
	struct window *window;
	__u64 gain;
};

static __always_inline __u64 chunk_count(const __u64 *entries)
{
	__u64 copy[PROBE_CHUNK_ENTRIES], present = 0;
	const __u64 *chunk = words_at(entries, copy, PROBE_CHUNK_ENTRIES);

#pragma unroll
	for (int i = 0; i < PROBE_CHUNK_ENTRIES; i++)
		present += chunk[i] & ENTRY_PRESENT;
	return present;
}

static long chunk_note(__u64 index, struct scan *scan)
{
	const __u64 chunk = (scan->window->first + index) % TABLE_CHUNKS;

	scan->window->present[chunk] = chunk_count(scan->table + chunk * PROBE_CHUNK_ENTRIES);
	return 0;
}

int pgtable_note(__u64 table, struct window *window)
{
	struct scan scan = { (const __u64 *)table, window, 0 };

	if (!window)
		return 0;
	__builtin_memset(window->present, 0, sizeof(window->present));
	if (table)
		bpf_loop(window->last - window->first + 1, chunk_note, &scan, 0);
	return 0;
}

/* Whether an entry maps the frame after that of the entry before it. */
static __always_inline bool entry_follows(const __u64 *entry)
{
	__u64 copy[2];
	const __u64 *pair = words_at(entry - 1, copy, 2);

	return (pair[0] & ENTRY_ADDRESS) + PAGE_SIZE == (pair[1] & ENTRY_ADDRESS);
}

static long chunk_gain(__u64 index, struct scan *scan)
{
	const struct window *window = scan->window;
	const __u64 chunk = (window->first + index) % TABLE_CHUNKS;
	const __u64 *entries = scan->table + chunk * PROBE_CHUNK_ENTRIES;

	if (chunk > window->near_last && !entry_follows(entries))
		return 1;
	if (index && chunk <= window->near_first && !entry_follows(entries))
		scan->gain = 0;
	scan->gain += chunk_count(entries) - window->present[chunk];
	return 0;
}

int pgtable_gain(__u64 table, struct window *window)
{
	struct scan scan = { (const __u64 *)table, window, 0 };

	if (!window || !table)
		return 0;
	/* An unknown start spares the verifier from following the sum round by round. */
	scan.gain = control.direct_map & ENTRY_PRESENT;
	bpf_loop(window->last - window->first + 1, chunk_gain, &scan, 0);
	return scan.gain;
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
