// SPDX-License-Identifier: GPL-2.0
#include "view/watch.h"

#include "model/ending.h"
#include "view/event_text.h"
#include "view/pages.h"
#include "view/picture.h"

#define ROLE_WIDTH 7
#define RSS_WIDTH 6
#define ADDRESS_WIDTH 12
#define LIST_WIDTH_MAX 40
#define ANSWER_WIDTH 54 /* besides the name */
#define LEGEND_LINES 2
/* The titles, the rule, two for the cursor, the latest fault and the keys. */
#define FIXED_LINES 6
/* About as many as are not for rows. Folding must not change with each line that comes or goes. */
#define LINES_BESIDE_ROWS 10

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

static const char *light_meaning(unsigned int kind)
{
	static const char *const changes[CHANGES] = {
		[CHANGE_RESIDENT] = "came into RAM", [CHANGE_COPIED] = "copied or moved",
		[CHANGE_SWAPPED] = "swapped out",    [CHANGE_SWAPPED_IN] = "swapped in",
		[CHANGE_RELEASED] = "released",
	};

	return kind < LIGHT_CHANGE ? cause_name(kind - LIGHT_FAULT) : changes[kind - LIGHT_CHANGE];
}

/* Inverse video is no colour, but has no place in plain text either. */
static void put_inverse(struct term *term, bool on_screen, enum style style, const char *text)
{
	const bool inverts = on_screen || term->color;

	term_style(term, style);
	g_string_append(term->line, inverts ? SCREEN_INVERSE_ON : "");
	term_put(term, text);
	g_string_append(term->line, inverts ? SCREEN_INVERSE_OFF : "");
	term_style(term, STYLE_PLAIN);
}

static void put_light(struct term *term, bool on_screen, unsigned int kind)
{
	put_inverse(term, on_screen,
		    kind < LIGHT_CHANGE ? cause_style(kind - LIGHT_FAULT) : STYLE_PLAIN,
		    light_letters[kind]);
}

/* As much as the line has room for. */
G_GNUC_PRINTF(2, 3) static void put_cut(struct term *term, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	term_left(term, text,
		  MIN(term_text_width(term, text), term->width - MIN(term->column, term->width)));
}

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

void watch_lay_out(const struct term *term, unsigned int lines, const struct watch *watch,
		   struct outlook *outlook)
{
	const struct board board = board_for_screen((struct term *)term, watch, outlook);
	struct viewport *viewport = &outlook->viewport;

	viewport_load(viewport, watch->focus->space, lines - LINES_BESIDE_ROWS);
	viewport_size(viewport, &board);
	viewport->lines = lines - FIXED_LINES - board.pane_count - (outlook->output != NULL) -
			  (term->brief ? 0 : LEGEND_LINES + 1);
	viewport_fit(viewport);
}

static void put_rate(struct term *term, const struct history *history)
{
	static const char *const bars[][2] = { { " ", " " }, { "▁", "_" }, { "▂", "." },
					       { "▃", "-" }, { "▅", "o" }, { "▇", "O" } };
	const double steps = G_N_ELEMENTS(bars) - 2;
	double most = 1;

	put_cut(term, "  %s/s ", format_count(history_rate(history)).text);
	for (unsigned int ago = 1; ago <= WATCH_RATE_SECONDS; ago++)
		most = MAX(most, history->rates[ago]);
	for (unsigned int ago = MIN(WATCH_RATE_SECONDS, term->width - term->column); ago; ago--) {
		const double rate = history->rates[ago];

		term_put(term, bars[rate > 0 ? 1 + (int)(steps * rate / most) : 0][term->ascii]);
	}
}

static char *state_describe(const struct watch *watch, const struct watched *watched)
{
	if (watched->ended_at)
		return watched->status < 0 ? g_strdup("has ended") :
					     ending_describe(watched->status);
	if (watch->pace == PACE_PAUSED)
		return g_strdup("paused");
	if (watch->pace == PACE_RUNNING || watched != g_ptr_array_index(watch->family, 0))
		return NULL;
	if (watch->pace == PACE_STEPPING)
		return g_strdup("until a call returns");
	return g_strconcat("held", watch->held_after ? " after " : NULL, watch->held_after, NULL);
}

static void show_heading(const struct board *board, const struct watched *watched)
{
	const struct history *history = watched_history(watched);
	const struct space *space = watched->space;
	struct term *term = board->term;
	g_autofree char *state =
		space->saved_at ? g_strconcat("saved ", format_time(space->saved_at).text, NULL) :
				  state_describe(board->watch, watched);
	const unsigned int width = term->width;

	if (board->pane_count > 1)
		term_put(term, watched == board->focus ? "▶ " : "  ");
	/* The state is what must not be cut off. */
	term->width -= state ? MIN((unsigned int)strlen(state) + 4, width / 2) : 0;
	term_style(term, STYLE_BOLD);
	put_cut(term, "%s", space->process.comm);
	term_style(term, STYLE_PLAIN);
	put_cut(term, "  pid %d  %s %s", watched->pid, format_size(space_usage(space).rss).text,
		watched_ended_unseen(watched) ? "when last seen" : "in RAM");
	if (!space->saved_at)
		put_cut(term, "  %s fault%s", format_count(history->faults).text,
			plural(history->faults));
	term->width = width;
	if (state) {
		g_autofree char *padded = g_strconcat(" ", state, " ", NULL);

		term_put(term, "  ");
		put_inverse(term, board->has_cursor, STYLE_BOLD,
			    board->has_cursor ? padded : state);
	} else {
		put_rate(term, history);
	}
	term_newline(term);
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
			put_cut(term, "%s %d ", i ? "CHILD" : "PARENT",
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
	term_right(term, row->usage.rss ? format_size(row->usage.rss).text : "-", RSS_WIDTH);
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
		put_light(board->term, board->has_cursor, light->kind);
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

static void put_partners_page(const struct board *board, const struct finding *finding)
{
	const bool is_child = board->panes[0].watched == board->focus;
	const struct space *space = board->panes[is_child].watched->space;
	const struct run theirs = pages_at(space, finding->place.address);
	const char *words = space_region_at(space, theirs.start) ? run_words(&theirs) : "unmapped";

	if (run_has_frame(&theirs) && run_has_frame(&finding->page) && theirs.frame != UNKNOWN &&
	    finding->page.frame != UNKNOWN)
		words = theirs.frame == finding->page.frame ? "same frame" : "another frame";
	put_cut(board->term, "; %s: %s", is_child ? "child" : "parent", words);
}

/* A C++ name can fill a line by itself. */
static void show_answer_within(struct term *term, struct finding finding)
{
	const unsigned int room = term->width - ANSWER_WIDTH;
	struct symbol symbol = finding.place.symbol ? *finding.place.symbol : (struct symbol){ 0 };
	g_autofree char *cut = g_strdup_printf("%.*s…", (int)room - 1, symbol.name ?: "");

	if (symbol.name && strlen(symbol.name) > room) {
		symbol.name = cut;
		finding.place.symbol = &symbol;
	}
	addr_show_answer(term, &finding);
}

static void show_cursor(const struct board *board, const struct finding *finding)
{
	const struct place *place = &finding->place;
	const uint64_t page = page_down(place->address);
	const struct light *light = lights_newest(watched_history(board->focus)->lights,
						  (struct range){ page, page + PAGE_BYTES }, 0);
	struct term *term = board->term;

	show_answer_within(term, *finding);
	if (place->section)
		put_cut(term, "%s, ", place->section->name);
	put_cut(term, "%s %s", place->region ? region_perms(place->region) : "unmapped,",
		run_words(&finding->page));
	if (board->pane_count > 1)
		put_partners_page(board, finding);
	if (light && light->kind < LIGHT_CHANGE)
		put_cut(term, "; %s %s by %s%s", access_name(light->access),
			light_meaning(light->kind), light->mode == MODE_USER ? "" : "kernel for ",
			light->code ? object_word(light->code) : "?");
	else if (light)
		put_cut(term, "; %s", light_meaning(light->kind));
	term_newline(term);
}

static void put_phrase_cut(struct term *term, const char *lead, const struct phrase *phrase)
{
	for (unsigned int i = 0; i < phrase->count; i++)
		put_cut(term, "%s%s", i ? "" : lead, phrase->words[i]);
}

/* The latest fault, unless there is something amiss that matters more. */
static void show_news(const struct board *board)
{
	const struct watched *focus = board->focus;
	const struct fault_event *fault = &watched_history(focus)->latest;
	struct term *term = board->term;
	struct phrase phrase;

	if (focus->failure) {
		put_cut(term, "Out of date: %s", focus->failure);
	} else if (!focus->traced && !focus->space->saved_at) {
		put_cut(term, "Polling, so no causes: %s",
			board->watch->why_polling ?: "this process is not traced");
	} else if (board->watch->dropped) {
		put_cut(term, "%s events were lost, so some faults are not lit",
			format_count(board->watch->dropped).text);
	} else if (fault->address != UNKNOWN) {
		put_cut(term, "Latest: %s %s", access_name(fault->access),
			cause_name(fault->cause));
		phrase_of_label(&phrase, &fault->label, focus->pid);
		put_phrase_cut(term, " in ", &phrase);
		phrase_of_culprit(&phrase, fault);
		put_phrase_cut(term, " by ", &phrase);
	}
	term_newline(term);
}

/* The lights on the screen, then the other causes so far. Returns how many lines it took. */
static unsigned int show_light_legend(const struct board *board, unsigned int most_lines)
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
		put_light(term, board->has_cursor, kind);
		term_put(term, words);
	}
	if (!term->column)
		return 0;
	term_newline(term);
	return lines;
}

/* Both legends share their lines, and the commonest pages come first. */
static void show_legends(const struct board *board)
{
	struct term *term = board->term;
	struct term inner = *term;
	g_autofree char *text = NULL;
	size_t size = 0;
	unsigned int left = LEGEND_LINES + 1 - show_light_legend(board, LEGEND_LINES);

	inner.out = open_memstream(&text, &size);
	picture_legend(&inner, board->drawn);
	fclose(inner.out);
	for (const char *line = text; left; left--) {
		const size_t length = strcspn(line, "\n");

		fprintf(term->out, "%.*s\n", (int)length, line);
		line += length + (line[length] != '\0');
	}
}

struct screen_point watch_paint(struct term *term, const struct watch *watch,
				const struct outlook *outlook)
{
	struct board board = board_for_screen(term, watch, outlook);
	struct screen_point cursor;

	for (unsigned int i = 0; i < board.pane_count; i++)
		show_heading(&board, board.panes[i].watched);
	show_titles(&board);
	cursor.line = board.pane_count + 1 + show_body(&board);
	cursor.column = show_rule(&board, outlook);
	show_cursor(&board, &outlook->finding);
	show_news(&board);
	if (!term->brief)
		show_legends(&board);
	if (outlook->output) {
		term_styled(term, STYLE_DIM, "Output: ");
		put_cut(term, "%s", outlook->output);
		term_newline(term);
	}
	return cursor;
}

void watch_show_lights(struct term *term)
{
	for (unsigned int kind = LIGHT_FAULT, count = 0; kind < LIGHT_KINDS; kind++) {
		if (!light_letters[kind])
			continue;
		term_goto(term, 1 + count % 3 * 20);
		put_light(term, true, kind);
		term_printf(term, " %s", light_meaning(kind));
		if (++count % 3 == 0 || kind == LIGHT_KINDS - 1)
			term_newline(term);
	}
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
	show_heading(&board, watched);
	show_titles(&board);
	show_body(&board);
	if (!watched->space->saved_at && (!watched->traced || watched->history.faults))
		show_news(&board);
	if (!term->brief)
		show_light_legend(&board, UINT_MAX);
	picture_legend(term, board.drawn);
	view_notes(term, watched->space);
	term_newline(term);
	g_array_unref(viewport.rows);
}
