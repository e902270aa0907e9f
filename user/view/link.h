/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_LINK_H
#define VIEW_LINK_H

#include "elf/got_slots.h"
#include "view/json.h"
#include "view/term.h"

/* What to show of which objects. */
struct link_choice {
	GPtrArray *objects; /* struct linked */
	bool got, sections, relocations;
	bool overview; /* the tree, and the chosen GOT cut to about a screen */
	bool tree;
};

void link_show(struct term *term, const struct linkage *linkage, const struct link_choice *choice);
void link_json(struct json *json, const struct linkage *linkage, const struct link_choice *choice);

#endif
