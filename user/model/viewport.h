/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cursor in an address space, and the part around it that fits a screen. Zoomed out, each row
 * of regions has one line of cells. Zoomed in, the cursor's row has all the lines. Either way the
 * highest addresses are on top.
 */
#ifndef MODEL_VIEWPORT_H
#define MODEL_VIEWPORT_H

#include "model/outline.h"

struct viewport {
	uint64_t cursor;
	uint64_t zoom; /* the most pages in a cell, a power of two; 0 when zoomed out */

	/* The room there is. Set these, then call viewport_fit(). */
	unsigned int lines;
	unsigned int strip_cells, grid_cells; /* in a line, zoomed out and in */

	GArray *rows; /* struct row, ascending */
	unsigned int row; /* the cursor's */
	uint64_t lowest_row, lowest_line; /* on the screen */
};

/* One line of cells. The last may be cut short. */
struct strip {
	struct range range;
	uint64_t cell_bytes;
};

/* Lays a space out in rows: one for each region, or for each library if they number over `most`. */
void viewport_load(struct viewport *viewport, const struct space *space, unsigned int most);
/* Brings the cursor into a row, and onto the screen. */
void viewport_fit(struct viewport *viewport);

static inline const struct row *viewport_row(const struct viewport *viewport, uint64_t index)
{
	return &g_array_index(viewport->rows, struct row, index);
}

/* How many lines of cells there are at this zoom, on the screen or off it. */
uint64_t viewport_height(const struct viewport *viewport);
uint64_t viewport_cursor_line(const struct viewport *viewport);
struct strip viewport_strip(const struct viewport *viewport, uint64_t line);

/* Each goes to the first page that the cell has, so that zooming in finds what is there. */
void viewport_move_across(struct viewport *viewport, const struct space *space, int cells);
void viewport_move_up(struct viewport *viewport, const struct space *space, int lines);
/* To where the next stretch of pages begins, above or below. False if there is none. */
bool viewport_skip(struct viewport *viewport, const struct space *space, bool up);

void viewport_zoom_in(struct viewport *viewport);
void viewport_zoom_out(struct viewport *viewport);

#endif
