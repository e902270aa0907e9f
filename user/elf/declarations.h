/* SPDX-License-Identifier: GPL-2.0 */
/* The variables in scope at one instruction: all that does not differ from frame to frame. */
#ifndef ELF_DECLARATIONS_H
#define ELF_DECLARATIONS_H

#include "elf/spot.h"
#include "model/variable.h"

struct declaration {
	struct variable variable; /* without a home or a value */
	Dwarf_Die die, type;
	Dwarf_Attribute attribute; /* DW_AT_location */
	struct expression location; /* empty if it has none here */
	bool has_one_home; /* for all of its scope, as is the rule without optimisation */
};

/* Made once, and kept by the spot. NULL without DWARF. */
const GArray *declarations_at(struct spot *spot);
/* The expression that an attribute has for this instruction; empty if none. */
struct expression declaration_expression(const struct spot *spot, Dwarf_Die *die, unsigned int name,
					 Dwarf_Attribute *attribute);
/* Whether the function has yet to make its frame. */
bool declarations_are_pending(const struct spot *spot);

#endif
