/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of GOT slots and of relocations. */
#ifndef VIEW_GOT_SLOTS_H
#define VIEW_GOT_SLOTS_H

#include "elf/got_slots.h"
#include "view/term.h"

/* What the tables have shown so far, and so what is worth explaining. */
struct slots_seen {
	unsigned int marks; /* a bit for each mark in the first column */
	bool stub, ifunc, nameless_ifunc, displaced;
	const struct got_slot *called, *uncalled; /* an example of each */
};

/* `folded` leaves out the constants, and cuts the table to about a screen. */
void slots_show_got(struct term *term, const struct space *space, const struct linked *linked,
		    bool folded, struct slots_seen *seen);
void slots_show_relocations(struct term *term, const struct space *space,
			    const struct linked *linked, struct slots_seen *seen);
/* Unless --brief. */
void slots_legend(struct term *term, const struct slots_seen *seen);

#endif
