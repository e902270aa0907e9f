/* SPDX-License-Identifier: GPL-2.0 */
/* All that the unwinder remembers of one instruction. */
#ifndef ELF_SPOT_H
#define ELF_SPOT_H

#include "elf/cfi.h"

struct spot {
	struct code_point point; /* first, so that spot_of() can get back here */
	uint64_t address;
	bool is_executable;
	struct cfi_row *row; /* or NULL */
	GArray *scopes; /* Dwarf_Die: the function, then the blocks and inlined calls around it */

	/* Filled on first use by whoever needs them. */
	GArray *declarations;
	struct canary_store *canary;
};

struct spot *spot_new(const struct space *space, uint64_t address, enum debug_reach reach);
void spot_free(struct spot *spot);

static inline struct spot *spot_of(const struct frame *frame)
{
	return (struct spot *)frame->code;
}

/* The address as the object's DWARF has it. */
static inline uint64_t spot_file_address(const struct spot *spot)
{
	return spot->address - spot->point.object->bias;
}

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

/* These look through the declarations and abstract instances that an entry refers to. */
uint64_t die_number(Dwarf_Die *die, unsigned int attribute); /* UNKNOWN if it is no constant */
bool die_reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *result);

#define die_for_each_child(child, parent)                                                  \
	for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child; \
	     child##_more; child##_more = dwarf_siblingof(&child, &child) ? NULL : &child)

#endif
