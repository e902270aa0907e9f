// SPDX-License-Identifier: GPL-2.0
/* The words around a watch's picture: on each process, the cursor and the latest fault. */
#include "model/ending.h"
#include "view/event_text.h"
#include "view/pages.h"
#include "view/watch_board.h"

#define ANSWER_WIDTH 54 /* besides the name */

void watch_put_cut(struct term *term, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	term_left(term, text,
		  MIN(term_text_width(term, text), term->width - MIN(term->column, term->width)));
}

static void put_rate(struct term *term, const struct history *history)
{
	static const char *const bars[][2] = { { " ", " " }, { "▁", "_" }, { "▂", "." },
					       { "▃", "-" }, { "▅", "o" }, { "▇", "O" } };
	const double steps = G_N_ELEMENTS(bars) - 2;
	double most = 1;

	watch_put_cut(term, "  %s/s ", format_count(history_rate(history)).text);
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

void board_show_heading(const struct board *board, const struct watched *watched)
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
	watch_put_cut(term, "%s", space->process.comm);
	term_style(term, STYLE_PLAIN);
	watch_put_cut(term, "  pid %d  %s %s", watched->pid,
		      format_size(space_usage(space).rss).text,
		      watched_ended_unseen(watched) ? "when last seen" : "in RAM");
	if (!space->saved_at)
		watch_put_cut(term, "  %s fault%s", format_count(history->faults).text,
			      plural(history->faults));
	term->width = width;
	if (state) {
		g_autofree char *padded = g_strconcat(" ", state, " ", NULL);

		term_put(term, "  ");
		watch_put_inverse(term, board->has_cursor, STYLE_BOLD,
				  board->has_cursor ? padded : state);
	} else {
		put_rate(term, history);
	}
	term_newline(term);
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
	watch_put_cut(board->term, "; %s: %s", is_child ? "child" : "parent", words);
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

void board_show_cursor(const struct board *board, const struct finding *finding)
{
	const struct place *place = &finding->place;
	const uint64_t page = page_down(place->address);
	const struct light *light = lights_newest(watched_history(board->focus)->lights,
						  (struct range){ page, page + PAGE_BYTES }, 0);
	struct term *term = board->term;

	show_answer_within(term, *finding);
	if (place->section)
		watch_put_cut(term, "%s, ", place->section->name);
	watch_put_cut(term, "%s %s", place->region ? region_perms(place->region) : "unmapped,",
		      run_words(&finding->page));
	if (board->pane_count > 1)
		put_partners_page(board, finding);
	if (light && light->kind < LIGHT_CHANGE)
		watch_put_cut(term, "; %s %s by %s%s", access_name(light->access),
			      light_meaning(light->kind),
			      light->mode == MODE_USER ? "" : "kernel for ",
			      light->code ? object_word(light->code) : "?");
	else if (light)
		watch_put_cut(term, "; %s", light_meaning(light->kind));
	term_newline(term);
}

static void put_phrase_cut(struct term *term, const char *lead, const struct phrase *phrase)
{
	for (unsigned int i = 0; i < phrase->count; i++)
		watch_put_cut(term, "%s%s", i ? "" : lead, phrase->words[i]);
}

void board_show_news(const struct board *board)
{
	const struct watched *focus = board->focus;
	const struct fault_event *fault = &watched_history(focus)->latest;
	struct term *term = board->term;
	struct phrase phrase;

	if (focus->failure) {
		watch_put_cut(term, "Out of date: %s", focus->failure);
	} else if (!focus->traced && !focus->space->saved_at) {
		watch_put_cut(term, "Polling, so no causes: %s",
			      board->watch->why_polling ?: "this process is not traced");
	} else if (board->watch->dropped) {
		watch_put_cut(term, "%s events were lost, so some faults are not lit",
			      format_count(board->watch->dropped).text);
	} else if (fault->address != UNKNOWN) {
		watch_put_cut(term, "Latest: %s %s", access_name(fault->access),
			      cause_name(fault->cause));
		phrase_of_label(&phrase, &fault->label, focus->pid);
		put_phrase_cut(term, " in ", &phrase);
		phrase_of_culprit(&phrase, fault);
		put_phrase_cut(term, " by ", &phrase);
	}
	term_newline(term);
}
