// SPDX-License-Identifier: GPL-2.0
#include "view/cow_live.h"

#include "model/unsharing.h"
#include "model/x86.h"
#include "view/event_text.h"
#include "view/table.h"
#include "view/trace.h"

#define WHAT_COLUMN 8
#define FRAMES_COLUMN 21
#define ADDRESS_COLUMN 37
#define ADDRESS_WIDTH 12
#define FIGURES_WIDTH 25
#define ROWS_MAX 15
#define PLACES_MAX 3

struct cow_live {
	struct sink sink;
	struct unsharing *unsharing;
	struct term *term; /* or: */
	struct json *json;
	bool summary_only, whole_ranking, headed, wraps;
};

static void frame_put(struct term *term, uint64_t frame)
{
	term_put(term, frame == UNKNOWN ? "?" : format_hex(frame).text);
}

static void write_print(const struct cow_live *live, const struct fault_event *fault, pid_t pid)
{
	const bool copied = fault->cause == CAUSE_COW_COPY;
	struct term *term = live->term;
	struct phrase phrase;

	term_styled(term, cause_style(fault->cause), copied ? "copied " : "reused");
	if (copied)
		term_put(term, format_size(fault_bytes_copied(fault)).text);
	term_goto(term, FRAMES_COLUMN);
	frame_put(term, fault->old_frame);
	if (copied) {
		term_put(term, " → ");
		frame_put(term, fault->new_frame);
	}
	term_goto(term, ADDRESS_COLUMN - 1);
	term_right(term, format_hex(fault->address).text, ADDRESS_WIDTH + 1);
	term_put(term, " ");
	phrase_of_label(&phrase, &fault->label, pid);
	phrase_put_wrapped(term, &phrase, "", live->wraps, FRAMES_COLUMN);
	phrase_of_culprit(&phrase, fault);
	phrase_put_wrapped(term, &phrase, " by ", live->wraps, FRAMES_COLUMN);
}

static void event_print(struct cow_live *live, const struct event *event)
{
	struct term *term = live->term;

	if (!live->headed) {
		term_style(term, STYLE_DIM);
		term_line(
			term,
			"PID     WHAT         FRAME                ADDRESS WHERE, AND BY WHICH CODE");
	}
	live->headed = true;
	term_put(term, format_decimal((uint64_t)event->pid).text);
	term_goto(term, WHAT_COLUMN);
	if (event->type == EVENT_FAULT) {
		write_print(live, &event->fault, event->pid);
	} else {
		term_style(term, STYLE_BOLD);
		term_printf(term, "forks %d: they share each page until one of them writes to it",
			    event->fork.pid);
	}
	term_newline(term);
}

static void figures_put(struct term *term, const struct figures *figures)
{
	table_count(term, figures->copied / PAGE_BYTES, 8);
	table_size(term, figures->copied, 7);
	table_count(term, figures->causes[CAUSE_COW_REUSE], 8);
	term_goto(term, FIGURES_WIDTH);
}

static char *places_list(const struct ranking *memory)
{
	GString *list = g_string_new(NULL);

	for (unsigned int i = 0; i < MIN(memory->ranks->len, PLACES_MAX); i++) {
		g_autofree char *name = rank_name(&ranking_rank(memory, i)->key);

		g_string_append_printf(list, "%s%s", i ? ", " : "", name);
	}
	g_string_append(list, memory->ranks->len > PLACES_MAX ? ", …" : "");
	return g_string_free(list, false);
}

static void ranking_print(const struct cow_live *live)
{
	const struct ranking *code = live->unsharing->code;
	const unsigned int count = code->ranks->len;
	const unsigned int shown = live->whole_ranking ? count : MIN(count, ROWS_MAX);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	struct term *term = live->term;
	unsigned int width = sizeof("CODE");

	for (unsigned int i = 0; i < shown; i++) {
		g_ptr_array_add(names, rank_code_name(&ranking_rank(code, i)->key));
		width = MAX(width, term_text_width(term, names->pdata[i]));
	}
	width = MIN(width, (term->width - FIGURES_WIDTH) * 2 / 3);
	term_style(term, STYLE_DIM);
	term_line(term, "  COPIED  BYTES  REUSED  %-*s  WROTE TO", (int)width, "CODE");
	for (unsigned int i = 0; i < shown; i++) {
		g_autofree char *places = places_list(ranking_rank(code, i)->detail);

		figures_put(term, &ranking_rank(code, i)->figures);
		term_left(term, names->pdata[i], width);
		term_put(term, "  ");
		term_left(term, places, term->width - term->column);
		term_newline(term);
	}
	if (shown < count) {
		const struct figures rest = ranking_beyond(code, shown);

		figures_put(term, &rest);
		term_line(term, "%u more; --all lists them", count - shown);
	}
}

static void stripped_remark(const struct cow_live *live)
{
	const struct ranking *code = live->unsharing->code;
	const struct rank_key *top = code->ranks->len ? &ranking_rank(code, 0)->key : NULL;

	if (top && top->object && !top->name)
		term_paragraph(live->term, 1,
			       "%s has no symbol for the code at the top: install its "
			       "debug symbols to name it.",
			       object_word(top->object));
}

static void summary_print(const struct cow_live *live)
{
	const struct unsharing *unsharing = live->unsharing;
	const uint64_t pages = unsharing->total.copied / PAGE_BYTES;
	const uint64_t reused = unsharing->total.causes[CAUSE_COW_REUSE];
	struct term *term = live->term;

	if (live->headed)
		term_newline(term);
	term_style(term, STYLE_BOLD);
	term_paragraph(term, 0, "%s page%s copied on write (%s), and %s reused. Forks seen: %s.",
		       format_count(pages).text, plural(pages),
		       pages ? format_size(unsharing->total.copied).text : "0B",
		       format_count(reused).text, format_count(unsharing->forks).text);
	if (unsharing->total.faults) {
		term_newline(term);
		ranking_print(live);
		term_newline(term);
	}
	if (unsharing->total.faults && !term->brief) {
		term_style(term, STYLE_DIM);
		term_paragraph(term, 1,
			       "A write of any size copies its whole page. A page is reused, "
			       "with no copy, once the writer is the last to have it.");
	}
	stripped_remark(live);
	trace_losses_print(term, unsharing->tally);
}

static void unshared_write(struct json *json, const struct figures *figures)
{
	json_number(json, "copied", figures->causes[CAUSE_COW_COPY]);
	json_number(json, "copied_bytes", figures->copied);
	json_number(json, "reused", figures->causes[CAUSE_COW_REUSE]);
}

static void rank_write(struct json *json, const struct rank *rank)
{
	const struct rank_key *key = &rank->key;

	json_begin_object(json, NULL);
	json_string(json, "function", key->name);
	json_string(json, "code_object", key->object);
	json_address(json, "offset", key->object && !key->name && !key->file ? key->line : UNKNOWN);
	json_string(json, "file", key->file);
	json_number(json, "line", key->file ? key->line : UNKNOWN);
	json_string(json, "syscall", key->syscall);
	unshared_write(json, &rank->figures);
	json_begin_array(json, "wrote_to");
	for (unsigned int i = 0; i < rank->detail->ranks->len; i++) {
		const struct rank *memory = ranking_rank(rank->detail, i);

		json_begin_object(json, NULL);
		json_string(json, "name", memory->key.name);
		json_string(json, "object", memory->key.object);
		json_string(json, "creator", memory->key.creator);
		unshared_write(json, &memory->figures);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

static void summary_write(struct json *json, const struct event *end,
			  const struct unsharing *unsharing)
{
	trace_summary_json_begin(json, end, unsharing->tally);
	json_number(json, "forks", unsharing->forks);
	unshared_write(json, &unsharing->total);
	json_begin_array(json, "ranking");
	for (unsigned int i = 0; i < unsharing->code->ranks->len; i++)
		rank_write(json, ranking_rank(unsharing->code, i));
	json_end(json);
	json_end(json);
}

static void text_take(struct sink *sink, const struct event *event)
{
	struct cow_live *live = (struct cow_live *)sink;

	if (unsharing_add(live->unsharing, event) && !live->summary_only)
		event_print(live, event);
	else if (event->type == EVENT_START)
		trace_start_print(live->term, event);
	else if (event->type == EVENT_END)
		summary_print(live);
}

static void json_take(struct sink *sink, const struct event *event)
{
	struct cow_live *live = (struct cow_live *)sink;
	const bool shown = unsharing_add(live->unsharing, event) || event->type == EVENT_START;

	if (shown && !live->summary_only)
		trace_event_json(live->json, event);
	else if (event->type == EVENT_END)
		summary_write(live->json, event, live->unsharing);
}

static void cow_live_free(struct sink *sink)
{
	struct cow_live *live = (struct cow_live *)sink;

	unsharing_free(live->unsharing);
	g_clear_pointer(&live->term, term_free);
	g_clear_pointer(&live->json, json_free);
	g_free(live);
}

static struct sink *cow_live_new(struct cow_live model)
{
	model.sink.free = cow_live_free;
	model.unsharing = unsharing_new();
	return g_memdup2(&model, sizeof(model));
}

struct sink *cow_live_text_new(struct term *term, bool summary_only, bool whole_ranking)
{
	return cow_live_new((struct cow_live){ .sink.take = text_take,
					       .term = term,
					       .summary_only = summary_only,
					       .whole_ranking = whole_ranking,
					       .wraps = term_is_screen(term) });
}

struct sink *cow_live_json_new(FILE *out, bool summary_only)
{
	return cow_live_new((struct cow_live){
		.sink.take = json_take, .json = json_new(out), .summary_only = summary_only });
}
