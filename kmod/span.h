/* SPDX-License-Identifier: GPL-2.0 */
/* What entries mean: the longest stretch of pages that are alike, described once. */
#ifndef VMVIEW_SPAN_H
#define VMVIEW_SPAN_H

#include <linux/swap.h>

#include "pgtable.h"

/* The figures of smaps that a span's pages count towards. */
enum span_count {
	SPAN_RESIDENT = 1 << 0,
	SPAN_ANON = 1 << 1,
	SPAN_DIRTY = 1 << 2,
	SPAN_REFERENCED = 1 << 3,
};

struct span {
	struct vmview_run run; /* all but the header */
	unsigned int counts;
};

/*
 * Describes the pages from @addr on, in a locked slot that is no hole. @entry maps @addr. Unless
 * @may_scatter, the span ends where its frames stop being consecutive.
 */
void span_read(struct vm_area_struct *vma, const struct slot *slot, pte_t *entry,
	       unsigned long addr, bool may_scatter, struct span *span);

/* How far the frame moves from one page of a run to the next. */
static inline u64 span_frame_step(const struct vmview_run *run)
{
	if (run->state == VMVIEW_STATE_SWAP)
		return BIT(MAX_SWAPFILES_SHIFT);
	if (run->state == VMVIEW_STATE_ZERO)
		return run->page_shift > PAGE_SHIFT;
	return run->state != VMVIEW_STATE_MARKER;
}

#endif
