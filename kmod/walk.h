/* SPDX-License-Identifier: GPL-2.0 */
/* The walk over VMAs and their pages, in batches that each hold mmap_lock briefly. */
#ifndef VMVIEW_WALK_H
#define VMVIEW_WALK_H

#include "batch.h"
#include "vma.h"

/* All that a walk carries from one hold of the lock to the next: addresses, never pointers. */
struct walk {
	enum vmview_query kind; /* LAYOUT, TOTALS, RUNS or FRAMES */
	unsigned long cursor, end;
	unsigned long reported; /* the end of the last VMA reported */

	bool in_vma;
	struct vma_name name;
	struct vmview_run run; /* not yet reported, as it may still grow; ABSENT if there is none */
	struct vmview_vma vma; /* with the totals so far */
};

void walk_start(struct walk *walk, enum vmview_query kind, unsigned long start, unsigned long end);

/* Needs mmap_lock and an empty batch. Always makes progress; returns true at the end. */
bool walk_continue(struct walk *walk, struct mm_struct *mm, struct batch *batch);

#endif
