/* SPDX-License-Identifier: GPL-2.0 */
/* Text and figures, fitted to the columns of a table. */
#ifndef VIEW_TABLE_H
#define VIEW_TABLE_H

#include "view/term.h"

/* Text, then spaces up to the column's end. Nothing is cut: the row goes on below if need be. */
void table_cell(struct term *term, const char *text, unsigned int width);
/* Set to the right, with a dash for 0. */
void table_count(struct term *term, uint64_t count, unsigned int width);
void table_size(struct term *term, uint64_t bytes, unsigned int width);
/* Ends the line with a path, or with as much of its end as there is room for. */
void table_end_with_path(struct term *term, const char *path);

/* As much of the text's end as fits in that many columns. */
const char *text_tail(const struct term *term, const char *text, unsigned int room);

#endif
