// SPDX-License-Identifier: GPL-2.0
#include "view/folded.h"

#include "model/outline.h"
#include "view/escape.h"
#include "view/event_text.h"
#include "view/picture.h"

struct trace_folded {
	struct sink sink;
	FILE *out;
	struct ranking *phases; /* each one's detail is its code, whose detail is the memory */
};

static void frame_add(GString *stack, const char *name)
{
	g_autofree char *plain = text_escape(name && *name ? name : "?");

	for (const char *byte = plain; *byte; byte++) {
		if (*byte == ';')
			g_string_append(stack, "\\x3b");
		else
			g_string_append_c(stack, *byte);
	}
	g_string_append_c(stack, ';');
}

/* The leaf is always our own word: flamegraph.pl would take a number there for a second weight. */
static void line_print(FILE *out, const GString *stack, const char *leaf, uint64_t weight)
{
	if (weight)
		fprintf(out, "%s%s %" PRIu64 "\n", stack->str, leaf, weight);
}

static void code_print(FILE *out, GString *stack, const struct rank *code)
{
	g_autofree char *name = rank_code_name(&code->key);
	size_t length;

	frame_add(stack, name);
	length = stack->len;
	for (unsigned int i = 0; i < code->detail->ranks->len; i++) {
		const struct rank *memory = ranking_rank(code->detail, i);
		g_autofree char *place = rank_name(&memory->key);

		frame_add(g_string_truncate(stack, length), place);
		for (enum cause cause = 0; cause < CAUSES; cause++)
			line_print(out, stack, cause_name(cause), memory->figures.causes[cause]);
	}
}

static void phase_print(FILE *out, const struct rank *phase)
{
	g_autoptr(GString) stack = g_string_new(NULL);
	size_t length;

	frame_add(stack, phase->key.object);
	frame_add(stack, phase->key.name);
	length = stack->len;
	for (unsigned int i = 0; i < phase->detail->ranks->len; i++)
		code_print(out, g_string_truncate(stack, length), ranking_rank(phase->detail, i));
}

static struct rank *detail_at(struct rank *rank, struct rank_key key)
{
	if (!rank->detail)
		rank->detail = ranking_new();
	return ranking_at(rank->detail, &key);
}

static void folded_take(struct sink *sink, const struct event *event)
{
	const struct trace_folded *folded = (struct trace_folded *)sink;

	if (event->type == EVENT_FAULT && fault_is_counted(&event->fault)) {
		const struct rank_key phase = { event->program, .name = phase_name(event->phase) };
		struct rank *code = detail_at(ranking_at(folded->phases, &phase),
					      rank_key_of_code(&event->fault));

		figures_add(&detail_at(code, rank_key_of_memory(&event->fault.label))->figures,
			    event);
	} else if (event->type == EVENT_END) {
		for (unsigned int i = 0; i < folded->phases->ranks->len; i++)
			phase_print(folded->out, ranking_rank(folded->phases, i));
	}
}

static void folded_free(struct sink *sink)
{
	ranking_free(((struct trace_folded *)sink)->phases);
	g_free(sink);
}

struct sink *trace_folded_new(FILE *out)
{
	struct trace_folded *folded = g_new(struct trace_folded, 1);

	*folded = (struct trace_folded){ { .take = folded_take, .free = folded_free },
					 out,
					 ranking_new() };
	return &folded->sink;
}

static void row_print(FILE *out, const struct space *space, const struct row *row)
{
	g_autoptr(GString) stack = g_string_new(NULL);
	g_autoptr(GString) label = g_string_new(NULL);
	const uint64_t anon = MIN(row->usage.anon, row->usage.rss);

	if (row->usage.rss == UNKNOWN)
		return;
	label_append(label, space_region(space, row->first), row->part, row->range);
	frame_add(stack, space->process.comm);
	frame_add(stack, role_name(row->part->role));
	frame_add(stack, label->str);
	line_print(out, stack, "anon", anon / KIB);
	line_print(out, stack, "file", (row->usage.rss - anon) / KIB);
}

void space_folded(FILE *out, const struct space *space)
{
	enum fold fold;
	g_autoptr(GArray) rows = outline_fit(space, UINT_MAX, &fold);

	array_for_each(const struct row, row, rows)
		row_print(out, space, row);
}
