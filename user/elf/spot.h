/* SPDX-License-Identifier: GPL-2.0 */
/* All that the unwinder remembers of one instruction. */
#ifndef ELF_SPOT_H
#define ELF_SPOT_H

#include "elf/cfi.h"
#include "elf/die.h"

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

/* Fills an empty array as a spot's scopes. Returns where that piece of the function starts, or
 * UNKNOWN. */
uint64_t scopes_find(Dwarf_Die *unit, uint64_t address, GArray *scopes);

#endif
