// SPDX-License-Identifier: GPL-2.0
/* The letters that pages light up with, and their legends. */
#include "view/event_text.h"
#include "view/watch_board.h"

static const char *const light_letters[LIGHT_KINDS] = {
	[LIGHT_FAULT + CAUSE_OTHER] = "O",	  [LIGHT_FAULT + CAUSE_DEMAND_ZERO] = "N",
	[LIGHT_FAULT + CAUSE_ZERO_PAGE] = "Z",	  [LIGHT_FAULT + CAUSE_FILE_CACHED] = "F",
	[LIGHT_FAULT + CAUSE_FILE_READ] = "D",	  [LIGHT_FAULT + CAUSE_FILE_COPY] = "P",
	[LIGHT_FAULT + CAUSE_SHMEM] = "M",	  [LIGHT_FAULT + CAUSE_COW_COPY] = "C",
	[LIGHT_FAULT + CAUSE_COW_REUSE] = "R",	  [LIGHT_FAULT + CAUSE_SHARED_WRITE] = "W",
	[LIGHT_FAULT + CAUSE_SWAP_IN] = "S",	  [LIGHT_FAULT + CAUSE_STACK_GROWTH] = "G",
	[LIGHT_FAULT + CAUSE_NUMA_HINT] = "H",	  [LIGHT_FAULT + CAUSE_SEGV] = "X",
	[LIGHT_FAULT + CAUSE_BUS] = "B",	  [LIGHT_CHANGE + CHANGE_RESIDENT] = "+",
	[LIGHT_CHANGE + CHANGE_COPIED] = "*",	  [LIGHT_CHANGE + CHANGE_SWAPPED] = ">",
	[LIGHT_CHANGE + CHANGE_SWAPPED_IN] = "<", [LIGHT_CHANGE + CHANGE_RELEASED] = "-",
};

const char *light_meaning(unsigned int kind)
{
	static const char *const changes[CHANGES] = {
		[CHANGE_RESIDENT] = "came into RAM", [CHANGE_COPIED] = "copied or moved",
		[CHANGE_SWAPPED] = "swapped out",    [CHANGE_SWAPPED_IN] = "swapped in",
		[CHANGE_RELEASED] = "released",
	};

	return kind < LIGHT_CHANGE ? cause_name(kind - LIGHT_FAULT) : changes[kind - LIGHT_CHANGE];
}

/* Inverse video is no colour, but has no place in plain text either. */
void watch_put_inverse(struct term *term, bool on_screen, enum style style, const char *text)
{
	const bool inverts = on_screen || term->color;

	term_style(term, style);
	g_string_append(term->line, inverts ? SCREEN_INVERSE_ON : "");
	term_put(term, text);
	g_string_append(term->line, inverts ? SCREEN_INVERSE_OFF : "");
	term_style(term, STYLE_PLAIN);
}

void watch_put_light(struct term *term, bool on_screen, unsigned int kind)
{
	watch_put_inverse(term, on_screen,
			  kind < LIGHT_CHANGE ? cause_style(kind - LIGHT_FAULT) : STYLE_PLAIN,
			  light_letters[kind]);
}

unsigned int board_show_light_legend(const struct board *board, unsigned int most_lines)
{
	struct term *term = board->term;
	unsigned int lines = 1;

	for (unsigned int i = 0; i < 2 * LIGHT_KINDS; i++) {
		const unsigned int kind = i % LIGHT_KINDS;
		const bool is_fault = kind >= LIGHT_FAULT && kind < LIGHT_CHANGE;
		const uint64_t count =
			is_fault ? watched_history(board->focus)->causes[kind - LIGHT_FAULT] : 0;
		const bool lit = board->lit & (1U << kind);
		g_autofree char *words = NULL;

		if (i < LIGHT_KINDS ? !lit : lit || !count)
			continue;
		words = g_strdup_printf(" %s%s%s", light_meaning(kind), count ? " " : "",
					count ? format_count(count).text : "");
		if (term->column + 3 + strlen(words) > term->width) {
			if (lines == most_lines)
				break;
			term_newline(term);
			lines++;
		}
		term_put(term, term->column ? "  " : " ");
		watch_put_light(term, board->has_cursor, kind);
		term_put(term, words);
	}
	if (!term->column)
		return 0;
	term_newline(term);
	return lines;
}

void watch_show_lights(struct term *term)
{
	for (unsigned int kind = LIGHT_FAULT, count = 0; kind < LIGHT_KINDS; kind++) {
		if (!light_letters[kind])
			continue;
		term_goto(term, 1 + count % 3 * 20);
		watch_put_light(term, true, kind);
		term_printf(term, " %s", light_meaning(kind));
		if (++count % 3 == 0 || kind == LIGHT_KINDS - 1)
			term_newline(term);
	}
}
