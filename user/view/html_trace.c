// SPDX-License-Identifier: GPL-2.0
/* The document that html/recording.js draws: the events, then the sums that the text has too. */
#include "model/unsharing.h"
#include "view/draft.h"
#include "view/event_text.h"
#include "view/html.h"
#include "view/html_events.h"
#include "view/trace.h"

/* A tally for each of these gives the page's rankings. */
static const enum tally_by ranked_by[] = { BY_SECTION, BY_FUNCTION, BY_OBJECT, BY_CAUSE,
					   BY_SYSCALL };

struct trace_html {
	struct sink sink;
	struct html *html;
	struct html_events *events;
	uint64_t full_at; /* the time of the first event that there was no room for, or UNKNOWN */
	struct unsharing *unsharing;
	struct tally *tallies[G_N_ELEMENTS(ranked_by)];
};

static void figures_begin(struct json *json, const char *key, const char *name,
			  const struct figures *figures)
{
	json_begin_object(json, key);
	html_text(json, "name", name);
	trace_figures_json(json, figures);
	json_number(json, "copied_bytes", figures->copied);
	json_number(json, "untimed", figures->untimed);
}

static void ranking_write(struct json *json, const char *key, const struct ranking *ranking,
			  bool of_code)
{
	json_begin_array(json, key);
	for (unsigned int i = 0; i < ranking->ranks->len; i++) {
		const struct rank *rank = ranking_rank(ranking, i);
		g_autofree char *name =
			of_code ? rank_code_name(&rank->key) : rank_name(&rank->key);

		figures_begin(json, NULL, name, &rank->figures);
		if (rank->detail)
			ranking_write(json, "detail", rank->detail, false);
		json_end(json);
	}
	json_end(json);
}

static void phases_write(struct json *json, const struct tally *tally)
{
	json_begin_array(json, "phases");
	for (enum phase phase = 0; phase < PHASES; phase++) {
		g_autofree char *story = trace_phase_story(tally, phase);

		if (!tally->phases[phase].seen)
			continue;
		figures_begin(json, NULL, phase_name(phase), &tally->phases[phase].figures);
		html_text(json, "story", story);
		json_end(json);
	}
	json_end(json);
}

/* The paragraphs that the text's summary has, unwrapped. */
static void sentences_write(struct json *json, const char *key, const struct tally *tally,
			    void (*print)(struct term *, const struct tally *))
{
	g_auto(GStrv) lines = NULL;
	struct draft draft;

	print(draft_begin(&draft, &(struct term){ .width = UINT_MAX }), tally);
	lines = draft_end_lines(&draft);
	json_begin_array(json, key);
	for (char **line = lines; *line; line++)
		json_string(json, NULL, g_strstrip(*line));
	json_end(json);
}

static void summary_write(const struct trace_html *page, const struct event *end)
{
	const struct tally *tally = page->unsharing->tally;
	struct json *json = page->html->json;

	html_text(json, "program", tally->program);
	html_text(json, "kernel", tally->start.kernel);
	json_number(json, "duration", end->time);
	json_number(json, "full_at", page->full_at);
	json_number(json, "lost", tally_lost(tally));
	figures_begin(json, "total", NULL, &tally->total);
	json_end(json);
	sentences_write(json, "warnings", tally, trace_losses_print);
	sentences_write(json, "remarks", tally, trace_remarks_print);
	phases_write(json, tally);
	ranking_write(json, "programs", tally->programs, false);
	ranking_write(json, "unsharing", page->unsharing->code, true);
	json_begin_object(json, "by");
	for (size_t i = 0; i < G_N_ELEMENTS(ranked_by); i++)
		ranking_write(json, tally_by_names[ranked_by[i]], page->tallies[i]->ranking,
			      ranked_by[i] == BY_FUNCTION);
	json_end(json);
}

static void page_take(struct sink *sink, const struct event *event)
{
	struct trace_html *page = (struct trace_html *)sink;

	unsharing_add(page->unsharing, event);
	for (size_t i = 0; i < G_N_ELEMENTS(ranked_by); i++)
		tally_add(page->tallies[i], event);
	if (page->full_at == UNKNOWN && !html_events_add(page->events, event))
		page->full_at = event->time;
	if (event->type == EVENT_END) {
		json_end(page->html->json);
		summary_write(page, event);
		json_end(page->html->json);
	}
}

static void page_free(struct sink *sink)
{
	struct trace_html *page = (struct trace_html *)sink;

	for (size_t i = 0; i < G_N_ELEMENTS(ranked_by); i++)
		tally_free(page->tallies[i]);
	unsharing_free(page->unsharing);
	html_events_free(page->events);
	html_free(page->html);
	g_free(page);
}

struct sink *trace_html_new(FILE *out)
{
	struct trace_html *page = g_new(struct trace_html, 1);

	page->sink = (struct sink){ .take = page_take, .free = page_free };
	page->html = html_new(out);
	page->events = html_events_new(page->html->json);
	page->full_at = UNKNOWN;
	page->unsharing = unsharing_new();
	for (size_t i = 0; i < G_N_ELEMENTS(ranked_by); i++)
		page->tallies[i] = tally_new(ranked_by[i]);
	json_begin_object(page->html->json, NULL);
	json_begin_array(page->html->json, "events");
	return &page->sink;
}
