// SPDX-License-Identifier: GPL-2.0
#include "view/frames.h"

#include "elf/place_words.h"

#define NAME_COLUMNS 34

GArray *frames_fold(const struct backtrace *backtrace, bool all)
{
	GArray *groups = g_array_new(false, false, sizeof(struct frame_group));

	for (unsigned int at = 0; at < backtrace->frames->len;) {
		const struct recursion recursion =
			all ? (struct recursion){ 1, 1 } : backtrace_recursion(backtrace, at);
		const unsigned int period = recursion.period, end = at + period * recursion.times;

		for (const unsigned int start = at; at < end;) {
			struct frame_group group = { at, 1, 0 };

			if (at == start + period)
				group = (struct frame_group){ at, end - period - at, period };
			g_array_append_val(groups, group);
			at += group.count;
		}
	}
	return groups;
}

char *frame_name(const struct frame *frame)
{
	const struct object *object = frame->code->object;

	if (frame->code->function)
		return g_strdup(frame->code->function);
	if (object)
		return g_strdup_printf("%s+0x%" PRIx64, object_short_name(object),
				       frame->pc - object->bias);
	return g_strdup_printf("0x%" PRIx64, frame->pc);
}

char *source_line_words(struct source_line source)
{
	if (!source.file || !source.line)
		return NULL;
	return g_strdup_printf("%s:%d", path_last_part(source.file), source.line);
}

char *frame_group_words(const struct backtrace *backtrace, const struct frame_group *group)
{
	const struct frame *first = backtrace_frame(backtrace, group->first);
	const uint64_t bytes = first[group->count].sp - first->sp;
	g_autofree char *name = frame_name(first);

	if (group->period == 1)
		return g_strdup_printf("%s more calls of %s, in %s",
				       format_count(group->count).text, name,
				       format_size(bytes).text);
	return g_strdup_printf("%s more rounds of these %u calls, in %s",
			       format_count(group->count / group->period).text, group->period,
			       format_size(bytes).text);
}

static void list_inlined(struct term *term, const struct code_point *code, unsigned int column)
{
	array_for_each(const struct inlined_call, call, code->inlined) {
		g_autofree char *line = source_line_words(call->source);

		term_goto(term, column);
		term_put(term, call->function);
		term_styled(term, STYLE_DIM, " (inlined)");
		term_goto(term, column + NAME_COLUMNS);
		term_line(term, "  %s", line ?: "");
	}
}

static void list_frame(struct term *term, const struct backtrace *backtrace, unsigned int index,
		       unsigned int digits)
{
	static const char *const remarks[] = { [FRAME_SIGNAL] = "  a signal came here",
					       [FRAME_POINTER] = "  by frame pointer",
					       [FRAME_GUESS] = "  its caller is a guess" };
	const struct frame *frame = backtrace_frame(backtrace, index);
	const struct code_point *code = frame->code;
	const unsigned int width = backtrace->abi->word_size == 4 ? 8 : 12;
	const unsigned int column = digits + width + 6;
	g_autofree char *name = frame_name(frame), *line = source_line_words(code->source);

	list_inlined(term, code, column);
	term_put(term, " #");
	term_left(term, format_decimal(index).text, digits + 2);
	term_style(term, STYLE_DIM);
	term_right(term, format_hex(frame->pc).text, width);
	term_style(term, STYLE_PLAIN);
	term_put(term, "  ");
	term_styled(term, line ? STYLE_BOLD : STYLE_PLAIN, code->object ? name : "?");
	if (code->function && frame->pc != code->function_start)
		term_printf(term, "+%" PRIu64, frame->pc - code->function_start);
	term_goto(term, column + NAME_COLUMNS);
	term_put(term, "  ");
	term_put(term, line ?: code->function ? object_short_name(code->object) : "");
	term_styled(term, STYLE_DIM, remarks[frame->method] ?: "");
	term_newline(term);
}

void frames_list(struct term *term, const struct backtrace *backtrace, bool all)
{
	g_autoptr(GArray) groups = frames_fold(backtrace, all);
	const size_t digits = strlen(format_decimal(backtrace->frames->len - 1).text);

	array_for_each(const struct frame_group, group, groups) {
		g_autofree char *words = group->period ? frame_group_words(backtrace, group) : NULL;

		if (words)
			term_line(term, " ┊ %s", words);
		else
			list_frame(term, backtrace, group->first, (unsigned int)digits);
	}
	if (backtrace->cut_short)
		term_paragraph(term, 1, "The walk ends here: %s.", backtrace->cut_short);
}
