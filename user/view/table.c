// SPDX-License-Identifier: GPL-2.0
#include "view/table.h"

void table_cell(struct term *term, const char *text, unsigned int width)
{
	const unsigned int end = term->column + width;

	term_put(term, text);
	if (term->column >= end)
		term_newline(term);
	term_goto(term, end);
}

void table_count(struct term *term, uint64_t count, unsigned int width)
{
	term_right(term, count ? format_count(count).text : "-", width);
}

void table_size(struct term *term, uint64_t bytes, unsigned int width)
{
	term_right(term, bytes ? format_size(bytes).text : "-", width);
}

const char *text_tail(const struct term *term, const char *text, unsigned int room)
{
	for (unsigned int width = term_text_width(term, text); width > room;) {
		const char *next = g_utf8_find_next_char(text, NULL);
		g_autofree char *first = g_strndup(text, (size_t)(next - text));

		width -= term_text_width(term, first);
		text = next;
	}
	return text;
}

void table_end_with_path(struct term *term, const char *path)
{
	const unsigned int room = MAX(term->width, term->column + 1) - term->column;

	if (term_text_width(term, path) <= room)
		term_line(term, "%s", path);
	else
		term_line(term, "…%s", text_tail(term, path, room - 1));
}
