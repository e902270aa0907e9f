/* SPDX-License-Identifier: GPL-2.0 */
/* A draft that is shown a screenful at a time. */
#ifndef VIEW_PAGER_H
#define VIEW_PAGER_H

#include "view/draft.h"

struct pager {
	char **lines; /* NULL while it is closed */
	int top;
};

/* Ends the draft, and opens at its first screenful or its last. */
void pager_open(struct pager *pager, struct draft *draft, bool at_end);
void pager_close(struct pager *pager);
/* `height` is the screen's, whose last line is for the keys. */
void pager_scroll_up(struct pager *pager, int lines, unsigned int height);
void pager_show(struct term *term, struct pager *pager, unsigned int height);

#endif
