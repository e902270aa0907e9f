/* SPDX-License-Identifier: GPL-2.0 */
/* What a heap's chunks cost in RAM, and what malloc_trim() would do about it. */
#ifndef HEAP_TOTALS_H
#define HEAP_TOTALS_H

#include "heap/heap.h"

/* Fills in the totals of each arena and of the whole. */
void totals_add_up(const struct space *space, struct heap *heap);
/* How many of these bytes count in RSS, or UNKNOWN. */
uint64_t totals_resident(const struct space *space, struct range range);

#endif
