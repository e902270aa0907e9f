/* SPDX-License-Identifier: GPL-2.0 */
/* Swapped-out shmem pages. They leave the entry empty, and are found in the file instead. */
#ifndef VMVIEW_SHMEM_H
#define VMVIEW_SHMEM_H

#include "span.h"

bool shmem_may_be_swapped(struct vm_area_struct *vma);

/*
 * Describes the file's pages from @addr on as SWAP, or else as ABSENT. The work is bounded, so
 * the span may stop short of @limit for no other reason.
 */
void shmem_read_span(struct vm_area_struct *vma, unsigned long addr, unsigned long limit,
		     struct span *span);

#endif
