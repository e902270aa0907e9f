/* SPDX-License-Identifier: GPL-2.0 */
/* A stack as a box of rows, high addresses on top, with the chain of frame pointers beside it. */
#ifndef VIEW_LADDER_H
#define VIEW_LADDER_H

#include "view/term.h"

enum rung_kind {
	RUNG_SLOT,
	RUNG_TITLE, /* begins a frame: the name is set into the rule */
	RUNG_DASHES, /* the same, within a frame */
	RUNG_TEXT, /* the name takes the whole width of the box */
};

/* Any text may be NULL. Text too long for its column goes on below. */
struct rung {
	enum rung_kind kind;
	enum style style;
	uint64_t address; /* 0 for none */
	char *where, *name, *value, *remark;
	bool is_link; /* a saved frame pointer */
	uint64_t link; /* what that holds */
};

/* An array of struct rung that frees their text. */
GArray *ladder_new(void);
/* Takes over the text. The pointer is good until the next call. */
struct rung *ladder_add(GArray *ladder, const struct rung *rung);
/* Adds a clause to the rung's remark. */
void rung_remark(struct rung *rung, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Unless `all`, a value takes no more than a few lines. */
void ladder_draw(struct term *term, const GArray *ladder, bool all);

#endif
