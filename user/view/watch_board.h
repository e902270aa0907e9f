/* SPDX-License-Identifier: GPL-2.0 */
/* What the files that draw a watch share. */
#ifndef VIEW_WATCH_BOARD_H
#define VIEW_WATCH_BOARD_H

#include "view/picture.h"
#include "view/watch.h"

/* A process, and which of its lights are on. */
struct pane {
	const struct watched *watched;
	uint32_t since;
};

struct board {
	struct term *term;
	const struct watch *watch;
	const struct watched *focus;
	const struct viewport *viewport;
	bool has_cursor;
	unsigned int pane_count; /* the parent's comes first */
	struct pane panes[2];
	unsigned int list_width;
	page_kinds drawn;
	uint32_t lit; /* a bit for each kind of light that was drawn */
};

/* From watch_lights.c. */
const char *light_meaning(unsigned int kind);
void watch_put_inverse(struct term *term, bool on_screen, enum style style, const char *text);
void watch_put_light(struct term *term, bool on_screen, unsigned int kind);
/* Every letter that a page can light up with. */
void watch_show_lights(struct term *term);
/* The lights on the screen, then the other causes so far. Returns how many lines it took. */
unsigned int board_show_light_legend(const struct board *board, unsigned int most_lines);

/* From watch_status.c. */
void board_show_heading(const struct board *board, const struct watched *watched);
void board_show_cursor(const struct board *board, const struct finding *finding);
/* The latest fault, unless there is something amiss that matters more. */
void board_show_news(const struct board *board);
/* As much as the line has room for. */
void watch_put_cut(struct term *term, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
