// SPDX-License-Identifier: GPL-2.0
#include "view/watch.h"

#include "view/draft.h"
#include "view/picture.h"
#include "view/table.h"
#include "view/watch_board.h"

#define ROLE_WIDTH 7
#define RSS_WIDTH 6
#define ADDRESS_WIDTH 12
#define LIST_WIDTH_MAX 40
#define LEGEND_LINES 2
/* The titles, the rule, two for the cursor, the latest fault and the keys. */
#define FIXED_LINES 6
/* About as many as are not for rows. Folding must not change with each line that comes or goes. */
#define LINES_BESIDE_ROWS 10

static struct pane pane_of(const struct watch *watch, const struct watched *watched,
			   enum lighting lighting)
{
	/* The lights of one that has ended stay as they were. */
	const uint32_t now = watched->ended_at ?: watch->now;

	return (struct pane){ watched, lighting == LIGHTING_OFF ? UINT32_MAX :
				       lighting == LIGHTING_ALL ? 0 :
								  now - MIN(now, WATCH_LIT_TICKS) };
}

static unsigned int list_width(const struct term *term)
{
	return MIN(term->width * 3 / 8, LIST_WIDTH_MAX);
}

static struct board board_for_screen(struct term *term, const struct watch *watch,
				     const struct outlook *outlook)
{
	const struct watched *partner = watch_partner(watch), *focus = watch->focus;
	struct board board = {
		term, watch, focus, &outlook->viewport, true, 1, .list_width = list_width(term)
	};

	board.panes[0] = board.panes[1] = pane_of(watch, focus, outlook->lighting);
	if (partner && partner->space) {
		board.panes[partner->parent == focus->pid] =
			pane_of(watch, partner, outlook->lighting);
		board.pane_count++;
	}
	return board;
}

/* Each pane's cells follow a column for the cursor's arrow. */
static void viewport_size(struct viewport *viewport, const struct board *board)
{
	const unsigned int room = board->term->width - board->list_width;
	const unsigned int beside_addresses = (room - ADDRESS_WIDTH - 1) / board->pane_count - 1;

	viewport->strip_cells = room / board->pane_count - 1;
	viewport->grid_cells = 1U << (g_bit_storage(beside_addresses) - 1);
}

void watch_lay_out(struct term *term, unsigned int lines, const struct watch *watch,
		   struct outlook *outlook)
{
	const struct board board = board_for_screen(term, watch, outlook);
	struct viewport *viewport = &outlook->viewport;

	viewport_load(viewport, watch->focus->space, lines - LINES_BESIDE_ROWS);
	viewport_size(viewport, &board);
	viewport->lines = lines - FIXED_LINES - board.pane_count - (outlook->output != NULL) -
			  (term->brief ? 0 : LEGEND_LINES + 1);
	viewport_fit(viewport);
}

static unsigned int pane_column(const struct board *board, unsigned int pane)
{
	const struct viewport *viewport = board->viewport;

	return board->list_width + 1 +
	       (viewport->zoom ? ADDRESS_WIDTH + 1 + pane * (viewport->grid_cells + 1) :
				 pane * (viewport->strip_cells + 1));
}

static void show_titles(const struct board *board)
{
	const struct viewport *viewport = board->viewport;
	const uint64_t shown = MIN(viewport->lines, viewport->rows->len);
	const uint64_t above = viewport->rows->len - viewport->lowest_row - shown;
	struct term *term = board->term;

	term_style(term, STYLE_DIM);
	term_put(term, " ROLE   WHAT");
	if (above)
		term_printf(term, " ↑%" PRIu64, above);
	if (viewport->lowest_row)
		term_printf(term, " ↓%" PRIu64, viewport->lowest_row);
	term_goto(term, board->list_width - RSS_WIDTH);
	term_right(term, "RSS", RSS_WIDTH);
	if (viewport->zoom)
		term_right(term, "ZOOMED IN", ADDRESS_WIDTH + 1);
	for (unsigned int i = 0; i < board->pane_count; i++) {
		term_goto(term, pane_column(board, i));
		if (board->pane_count > 1)
			watch_put_cut(term, "%s %d ", i ? "CHILD" : "PARENT",
				      board->panes[i].watched->pid);
		else
			term_put(term, "PAGES, LOW→HIGH");
	}
	term_newline(term);
}

static void put_row(const struct board *board, uint64_t index)
{
	const struct row *row = viewport_row(board->viewport, index);
	const struct space *space = board->focus->space;
	const struct object *object = row->kind == ROW_OBJECT ? row_object(space, row) : NULL;
	const enum role role = row->part->role;
	g_autoptr(GString) label = g_string_new(object ? object_label(object) : NULL);
	struct term *term = board->term;
	const unsigned int end = board->list_width - RSS_WIDTH;
	struct part part = *row->part;

	part.guess = false;
	if (row->kind == ROW_LIKE && role == ROLE_VDSO)
		g_string_assign(label, "vdso and vvar");
	else if (row->kind == ROW_LIKE)
		g_string_printf(label, "%u mapped files", row->count);
	else if (!object)
		label_append(label, space_region(space, row->first), &part, row->range);
	term_put(term, board->has_cursor && index == board->viewport->row ? "▶" : " ");
	term_style(term, object ? STYLE_PLAIN : role_style(role));
	term_left(term,
		  object		? "lib" :
		  role == ROLE_RESERVED ? "spare" :
					  role_name(role),
		  ROLE_WIDTH);
	term_style(term, STYLE_PLAIN);
	term_left(term, label->str,
		  MIN(term_text_width(term, label->str), end - term->column - row->part->guess));
	term_put(term, row->part->guess ? "?" : "");
	term_goto(term, end);
	table_size(term, row->usage.rss, RSS_WIDTH);
}

static void put_cell(struct board *board, const struct pane *pane, struct range pages)
{
	const struct space *space = pane->watched->space;
	const unsigned int next = space_region_index(space, pages.start);
	const struct light *light =
		lights_newest(watched_history(pane->watched)->lights, pages, pane->since);
	uint64_t counts[PAGE_KINDS] = { 0 };

	if (next == space->regions->len || space_region(space, next)->start >= pages.end) {
		term_put(board->term, " ");
	} else if (light) {
		watch_put_light(board->term, board->has_cursor, light->kind);
		board->lit |= 1U << light->kind;
	} else {
		pages_count(space, pages, counts);
		board->drawn |= picture_cells(board->term, pages_dominant(counts), 1);
	}
}

static void put_strips(struct board *board, uint64_t line)
{
	const struct viewport *viewport = board->viewport;
	const struct strip strip = viewport_strip(viewport, line);
	const bool pointed = board->has_cursor && line == viewport_cursor_line(viewport);
	struct term *term = board->term;

	if (viewport->zoom) {
		const struct formatted address = format_hex(strip.range.start);

		/* Only [vsyscall] and five-level paging have longer ones. */
		term_goto(term, board->list_width);
		term_style(term, STYLE_DIM);
		term_put(term, "┃");
		if (strlen(address.text) > ADDRESS_WIDTH)
			term_printf(term, "…%s", strchr(address.text, '\0') - (ADDRESS_WIDTH - 1));
		else
			term_right(term, address.text, ADDRESS_WIDTH);
		term_style(term, STYLE_PLAIN);
	}
	for (unsigned int i = 0; i < board->pane_count; i++) {
		term_goto(term, pane_column(board, i) - 1);
		term_styled(term, pointed ? STYLE_BOLD : STYLE_DIM,
			    pointed && board->panes[i].watched == board->focus ? "▶" : "│");
		for (uint64_t at = strip.range.start; at < strip.range.end; at += strip.cell_bytes)
			put_cell(board, &board->panes[i],
				 (struct range){ at, MIN(at + strip.cell_bytes, strip.range.end) });
	}
}

/* Returns the cursor's line among them. */
static unsigned int show_body(struct board *board)
{
	const struct viewport *viewport = board->viewport;
	const uint64_t rows = MIN(viewport->lines, viewport->rows->len);
	const uint64_t lines = MIN(viewport->lines, viewport_height(viewport));
	const uint64_t top = viewport->lowest_line + lines - 1;

	for (unsigned int i = 0; i < viewport->lines; i++) {
		if (i < rows)
			put_row(board, viewport->lowest_row + rows - 1 - i);
		if (i < lines)
			put_strips(board, top - i);
		term_newline(board->term);
	}
	return (unsigned int)(top - viewport_cursor_line(viewport));
}

/* Returns the cursor's column. */
static unsigned int show_rule(const struct board *board, const struct outlook *outlook)
{
	const struct viewport *viewport = board->viewport;
	const struct strip strip = viewport_strip(viewport, viewport_cursor_line(viewport));
	const unsigned int column =
		pane_column(board, board->panes[0].watched != board->focus) +
		(unsigned int)((viewport->cursor - strip.range.start) / strip.cell_bytes);
	g_autofree char *words =
		g_strdup_printf("%s a cell%s%s ", format_size(strip.cell_bytes).text,
				outlook->follows ? ", follows" : "",
				(const char *[]){ "", ", all lit", ", unlit" }[outlook->lighting]);
	struct term *term = board->term;

	term_style(term, STYLE_DIM);
	term_left(term, words, MIN(term_text_width(term, words), column));
	term_repeat(term, "─", column - term->column);
	term_styled(term, STYLE_BOLD, "▲");
	term_repeat(term, "─", term->width - term->column);
	term_newline(term);
	return column;
}

/* Both legends share their lines, and the commonest pages come first. */
static void show_legends(const struct board *board)
{
	const unsigned int left = LEGEND_LINES + 1 - board_show_light_legend(board, LEGEND_LINES);
	g_auto(GStrv) lines = NULL;
	struct draft draft;

	picture_legend(draft_begin(&draft, board->term), board->drawn);
	lines = draft_end_lines(&draft);
	for (unsigned int i = 0; i < left; i++)
		draft_paste(board->term, i < g_strv_length(lines) ? lines[i] : "");
}

struct screen_point watch_paint(struct term *term, const struct watch *watch,
				const struct outlook *outlook)
{
	struct board board = board_for_screen(term, watch, outlook);
	struct screen_point cursor;

	for (unsigned int i = 0; i < board.pane_count; i++)
		board_show_heading(&board, board.panes[i].watched);
	show_titles(&board);
	cursor.line = board.pane_count + 1 + show_body(&board);
	cursor.column = show_rule(&board, outlook);
	board_show_cursor(&board, &outlook->finding);
	board_show_news(&board);
	if (!term->brief)
		show_legends(&board);
	if (outlook->output) {
		term_styled(term, STYLE_DIM, "Output: ");
		watch_put_cut(term, "%s", outlook->output);
		term_newline(term);
	}
	return cursor;
}

void watch_show(struct term *term, const struct watch *watch, const struct watched *watched,
		uint32_t since)
{
	struct viewport viewport = { 0 };
	struct board board = { term,
			       watch,
			       watched,
			       &viewport,
			       false,
			       1,
			       { { watched, since } },
			       .list_width = list_width(term) };

	viewport_load(&viewport, watched->space, 0);
	viewport_size(&viewport, &board);
	viewport.lines = viewport.rows->len;
	board_show_heading(&board, watched);
	show_titles(&board);
	show_body(&board);
	if (!watched->space->saved_at && (!watched->traced || watched->history.faults))
		board_show_news(&board);
	if (!term->brief)
		board_show_light_legend(&board, UINT_MAX);
	picture_legend(term, board.drawn);
	view_notes(term, watched->space);
	term_newline(term);
	g_array_unref(viewport.rows);
}
