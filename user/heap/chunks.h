/* SPDX-License-Identifier: GPL-2.0 */
/* The walk from each chunk to the next, by their sizes. */
#ifndef HEAP_CHUNKS_H
#define HEAP_CHUNKS_H

#include "heap/heap.h"

/*
 * Fills in the stretches and the chunks, with the large `blocks` among them. Until the lists
 * are followed, a chunk is used, unlisted or top.
 */
void chunks_walk(const struct peek *peek, const struct space *space, const GArray *blocks,
		 struct heap *heap);

/* Why an address could not be read: OBSTACLE_CORRUPT if malloc cannot have written there. */
enum obstacle chunks_blame(const struct space *space, uint64_t address);

#endif
