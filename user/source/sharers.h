/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_SHARERS_H
#define SOURCE_SHARERS_H

#include "model/sharer.h"
#include "source/target.h"

/*
 * The other mappings of one page of a live target, vmview's own aside, as struct sharer.
 * NULL if they cannot be found.
 */
GArray *sharers_find(const struct target *target, const struct region *region,
		     const struct run *page, enum source_choice choice);

#endif
