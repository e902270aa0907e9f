/* SPDX-License-Identifier: GPL-2.0 */
/* The free lists, which alone can tell a cached chunk from one in use. */
#ifndef HEAP_LISTS_H
#define HEAP_LISTS_H

#include "heap/heap.h"

/*
 * Gives each free chunk its state, from the links that the walk has kept. Free chunks and tops
 * that lie beyond where the walk stopped are read one by one, and added.
 */
void lists_follow(const struct peek *peek, const struct space *space, const GArray *tcbs,
		  struct heap *heap);

#endif
