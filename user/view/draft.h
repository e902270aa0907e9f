/* SPDX-License-Identifier: GPL-2.0 */
/* Text for a terminal that is gathered in memory, to be cut or painted as a whole. */
#ifndef VIEW_DRAFT_H
#define VIEW_DRAFT_H

#include "view/term.h"

struct draft {
	struct term *term;
	char *text;
	size_t size;
};

/* Returns a term with the settings of `like`. The draft must stay where it is until it is ended. */
struct term *draft_begin(struct draft *draft, const struct term *like);
/* The caller frees these. Blank lines at the end are not among the lines. */
char *draft_end(struct draft *draft);
char **draft_end_lines(struct draft *draft);

/* Shows one of those lines as it is: it is safe already, and may have styles. */
void draft_paste(const struct term *term, const char *line);

#endif
