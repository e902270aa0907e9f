/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Text for a terminal, a line at a time. All text is made safe on its way in:
 * control characters (newlines too) and invalid UTF-8 are escaped, so names from
 * a target need no care. Views write their glyphs in UTF-8, and --ascii swaps
 * each for one plain character.
 */
#ifndef VIEW_TERM_H
#define VIEW_TERM_H

#include <stdio.h>

#include "model/base.h"

enum style {
	STYLE_PLAIN,
	STYLE_BOLD,
	STYLE_DIM,
	STYLE_RED,
	STYLE_GREEN,
	STYLE_YELLOW,
	STYLE_BLUE,
	STYLE_MAGENTA,
	STYLE_CYAN,
};

enum color_when {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER
};

struct term {
	FILE *out;
	bool color, ascii;
	bool brief; /* drop legends and remarks */
	unsigned int width; /* at least 80 */
	unsigned int column;
	enum style style;
	GString *line;
};

struct term *term_new(FILE *out, enum color_when color, bool ascii, bool brief);
void term_free(struct term *term);
DEFINE_CLEANUP(term)

void term_put(struct term *term, const char *text);
void term_printf(struct term *term, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Ends the line, without its trailing spaces, and the style. */
void term_newline(struct term *term);
void term_line(struct term *term, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Whole lines, wrapped at spaces, each starting at the indent. */
void term_paragraph(struct term *term, unsigned int indent, const char *format, ...)
	G_GNUC_PRINTF(3, 4);
void term_style(struct term *term, enum style style);
void term_styled(struct term *term, enum style style, const char *text);

/* One entry of a legend, on a new line if this one is full. */
void term_legend(struct term *term, enum style style, const char *glyph, const char *meaning);

/* Spaces up to a column; none if it is passed. */
void term_goto(struct term *term, unsigned int column);
void term_repeat(struct term *term, const char *glyph, unsigned int count);
/* Exactly `width` columns: padded on the right, or cut with an ellipsis. */
void term_left(struct term *term, const char *text, unsigned int width);
/* At least `width` columns, padded on the left. */
void term_right(struct term *term, const char *text, unsigned int width);
unsigned int term_text_width(const struct term *term, const char *text);

/* Numbers as short strings, returned by value: term_put(term, format_size(n).text). */
struct formatted {
	char text[32];
};

struct formatted format_hex(uint64_t value); /* no 0x */
struct formatted format_decimal(uint64_t value);
struct formatted format_time(int64_t seconds); /* since 1970; shown in local time */
struct formatted format_count(uint64_t count); /* 12,345; "?" for UNKNOWN */
struct formatted format_size(uint64_t bytes); /* 96B, 132K, 1364K, 41.5T; "?" for UNKNOWN */

#endif
