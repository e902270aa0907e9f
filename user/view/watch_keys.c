// SPDX-License-Identifier: GPL-2.0
#include "view/watch_board.h"

void watch_show_help(struct term *term, const struct watch *watch)
{
	static const char *const keys[][2] = {
		{ "arrows, h j k l", "move; also PgUp, PgDn, Home and End" },
		{ "+ -", "zoom in on the cursor's region, and out" },
		{ "n N", "the next stretch of pages, above or below" },
		{ "/", "go to an address or a symbol" },
		{ "enter", "vmview addr for the cursor" },
		{ "f", "follow the latest fault, or stop following" },
		{ "a", "light recent faults, all so far, or none" },
		{ "tab", "the next process of the family" },
		{ "space", "pause the picture, or hold the command" },
		{ "s", "run the command until a system call returns" },
		{ "i o", "type a line to the command; see its output" },
		{ "q", "quit" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		term_style(term, STYLE_BOLD);
		term_left(term, keys[i][0], 17);
		term_style(term, STYLE_PLAIN);
		term_line(term, "%s", keys[i][1]);
	}
	term_newline(term);
	watch_show_lights(term);
	term->brief = false;
	picture_legend(term, (1U << PAGE_KINDS) - 1);
	term_paragraph(term, 1,
		       "A cell shows its newest light, or else its commonest page. "
		       "A name that ends in ? is a guess.");
	if (watch->why_polling)
		term_paragraph(term, 1, "Polling: %s.", watch->why_polling);
	view_notes(term, watch->focus->space);
}

void watch_put_keys(struct term *term, const struct watch *watch, bool has_output)
{
	const bool stands = watch->pace == PACE_HELD || watch->pace == PACE_PAUSED;
	const bool live = !watch_is_over(watch) && !watch->focus->space->saved_at;
	/* In order of need, as far as there is room. */
	const struct {
		const char *key, *meaning;
		bool applies;
	} keys[] = {
		{ "q", "quit", true },
		{ "?", "help", true },
		{ "←↑↓→", "move", true },
		{ "+-", "zoom", true },
		{ "enter", "addr", true },
		{ "space",
		  stands	     ? "run" :
		  watch->has_command ? "hold" :
				       "pause",
		  live || stands },
		{ "tab", "next", watch->family->len > 1 },
		{ "s", "step", watch->has_command },
		{ "i", "type", watch->has_command },
		{ "/", "find", true },
		{ "a", "lights", true },
		{ "f", "follow", live },
		{ "n", "next pages", true },
		{ "o", "output", has_output },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
		if (!keys[i].applies || term->column + term_text_width(term, keys[i].key) + 1 +
							strlen(keys[i].meaning) >
						term->width)
			continue;
		term_styled(term, STYLE_BOLD, keys[i].key);
		term_printf(term, " %s  ", keys[i].meaning);
	}
}
