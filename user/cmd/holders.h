/* SPDX-License-Identifier: GPL-2.0 */
/* The local variables that point into a heap's chunks. */
#ifndef CMD_HOLDERS_H
#define CMD_HOLDERS_H

#include "heap/heap.h"
#include "source/target.h"

/* Fills heap->holders from DWARF. It captures stacks, which without the module takes a stop. */
void holders_find(struct target *target, const struct space *space, struct heap *heap);

#endif
