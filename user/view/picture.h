/* SPDX-License-Identifier: GPL-2.0 */
/* The alphabet of pages, and the other pieces that the screens of an address space share. */
#ifndef VIEW_PICTURE_H
#define VIEW_PICTURE_H

#include "model/pages.h"
#include "view/term.h"

/* A set of kinds: a bit for each enum page_kind. */
typedef unsigned int page_kinds;

page_kinds picture_cells(struct term *term, enum page_kind kind, unsigned int count);
/* The mapped pages of a range, low to high, in at most `cells` cells. */
page_kinds picture_draw(struct term *term, const struct space *space, struct range range,
			unsigned int cells);
/* Unless --brief. */
void picture_legend(struct term *term, page_kinds kinds);

/* What is unknown, and why. These are never left out. */
void view_notes(struct term *term, const struct space *space);
enum style role_style(enum role role);
/* Appends what a student would call these bytes of a region, which are mostly `part`. */
void label_append(GString *label, const struct region *region, const struct part *part,
		  struct range range);

#endif
