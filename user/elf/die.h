/* SPDX-License-Identifier: GPL-2.0 */
/* Reading DWARF's entries. */
#ifndef ELF_DIE_H
#define ELF_DIE_H

#include <elfutils/libdw.h>

#include "model/base.h"

/* These look through the declarations and abstract instances that an entry refers to. */
uint64_t die_number(Dwarf_Die *die, unsigned int attribute); /* UNKNOWN if it is no constant */
bool die_reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *result);

/* One piece of the code of a unit or a function. */
struct die_range {
	uint64_t start, end;
	Dwarf_Die die;
};

void die_append_ranges(Dwarf_Die *die, GArray *ranges);

#define die_for_each_child(child, parent)                                                  \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child; \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)

/*
 * For a walk of a whole tree, whose entries lie in rising order. A damaged link to a sibling can
 * lead back among those seen, and the walk would then take exponential time.
 */
static inline bool die_is_unseen(const Dwarf_Die *die, uintptr_t *last_seen)
{
	if ((uintptr_t)die->addr <= *last_seen)
		return false;
	*last_seen = (uintptr_t)die->addr;
	return true;
}

#endif
