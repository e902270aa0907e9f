/* SPDX-License-Identifier: GPL-2.0 */
/* Whose malloc a process uses, and whether vmview knows its layout. */
#ifndef HEAP_ALLOCATOR_H
#define HEAP_ALLOCATOR_H

#include "heap/heap.h"

/* Sets the allocator and its version; and either heap->glibc, or the status and the refusal. */
void allocator_identify(const struct peek *peek, struct space *space, struct heap *heap);

#endif
