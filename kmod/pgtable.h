/* SPDX-License-Identifier: GPL-2.0 */
/* Finding and locking the entries that map an address. */
#ifndef VMVIEW_PGTABLE_H
#define VMVIEW_PGTABLE_H

#include <linux/mm.h>
#include <vmview/abi.h>

/*
 * What maps the addresses from the one asked for up to `end`: consecutive entries of one PTE
 * table, one huge entry, or nothing.
 */
struct slot {
	pte_t *entries; /* at the address asked for; NULL in a hole */
	unsigned int shift; /* of the size that one entry maps */
	unsigned long end;

	spinlock_t *lock;
	pte_t *anchor; /* the lowest entry above PTE level: while it stands, so does the slot */
	unsigned int depth;
	u64 path[VMVIEW_MAX_LEVELS]; /* the entries read on the way down, ending in the anchor */
};

/*
 * All of these need mmap_lock held, by the caller or on its behalf, and addr-limit must lie inside
 * a VMA found during that hold: munmap frees other tables under a mere read lock.
 */

/* Keeps other processes from taking the VMA's tables away. Fails if the reader is killed. */
int pgtable_hold(struct vm_area_struct *vma);
void pgtable_release(struct vm_area_struct *vma);

/* Between those two. */
void pgtable_lock(struct vm_area_struct *vma, unsigned long addr, unsigned long limit,
		  struct slot *slot);
void pgtable_unlock(struct slot *slot);

/* Takes no lock. Interrupts must be off, and what is read be checked afterwards. */
void pgtable_find(struct mm_struct *mm, unsigned long addr, unsigned long limit, struct slot *slot);
bool pgtable_slot_stands(const struct slot *slot);

int pgtable_translate(struct mm_struct *mm, unsigned long addr, struct vmview_translation *record);

/* How many of @max entries of any level, from the first on, are all zero bits. */
static inline unsigned long pgtable_count_empty(const void *table, unsigned long max)
{
	const unsigned long *entry = table;
	unsigned long n = 0;

	/* A race with a fault is harmless: the entry was empty a moment ago. */
	while (n + 8 <= max &&
	       !data_race(entry[n] | entry[n + 1] | entry[n + 2] | entry[n + 3] | entry[n + 4] |
			  entry[n + 5] | entry[n + 6] | entry[n + 7]))
		n += 8;
	while (n < max && !READ_ONCE(entry[n]))
		n++;
	return n;
}

#endif
