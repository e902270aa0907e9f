// SPDX-License-Identifier: GPL-2.0
#include "view/stack.h"

#include "view/frames.h"
#include "view/ladder.h"
#include "view/picture.h"
#include "view/frame_slots.h"
#include "view/startup.h"
#include "view/x86_registers.h"

/* With more threads than this, those that stand in the same calls are shown once. */
#define THREADS_UNFOLDED 8
#define CALLS_IN_SUMMARY 8
#define ARGUMENT_BYTES_IN_SUMMARY 20

struct screen {
	struct term *term;
	const struct stack_report *report;
	bool all;
	bool has_variables, lacks_variables; /* among the program's own frames */
};

static void append_files(GString *words, const struct activity *activity)
{
	for (unsigned int i = 0; i < activity->file_count; i++) {
		const struct activity_file *file = &activity->files[i];

		g_string_append_printf(words, "%s descriptor %d (%s)", i ? "," : " on",
				       file->descriptor, file->path ?: "unknown");
	}
}

static void append_lock(GString *words, const struct activity *activity)
{
	if (activity->is_join) {
		g_string_append_printf(words, " until thread %d exits", activity->owner);
	} else {
		g_string_append_printf(words, " on 0x%" PRIx64 " (%s%sword %s)", activity->lock,
				       activity->lock_name ?: "", activity->lock_name ? ", " : "",
				       activity->lock_word == UNKNOWN ?
					       "?" :
					       format_decimal(activity->lock_word).text);
		if (activity->owner)
			g_string_append_printf(words, ", held by thread %d", activity->owner);
	}
	if (activity->is_deadlocked)
		g_string_append(words, ": DEADLOCK");
}

static void show_heading(const struct screen *screen, const struct thread_report *report)
{
	const struct activity *activity = &report->activity;
	const struct thread *thread = report->thread;
	g_autoptr(GString) words = g_string_new(NULL);

	g_string_printf(words, "thread %d (%s): %s", thread->tid, thread->comm,
			thread->capture == CAPTURE_HELD ? "held by vmview" :
							  thread_state_words(thread->state));
	if (activity->syscall)
		g_string_append_printf(words, "%s in %s", thread->state == 'S' ? "" : ",",
				       activity->syscall);
	append_files(words, activity);
	if (activity->lock != UNKNOWN)
		append_lock(words, activity);
	if (screen->report->contents && activity->policy)
		g_string_append_printf(words, "; CPU %u, priority %d (%s, nice %d)", thread->cpu,
				       activity->priority, activity->policy, activity->nice);
	term_style(screen->term, activity->is_deadlocked ? STYLE_RED : STYLE_BOLD);
	term_paragraph(screen->term, 0, "%s", words->str);
}

static void show_caveats(struct term *term, const struct thread *thread)
{
	if (thread->shortfall)
		term_paragraph(term, 1, "%s registers are unknown: %s.",
			       thread->capture == CAPTURE_NONE ? "Its" : "Most", thread->shortfall);
	if (thread->flags & VMVIEW_THREAD_UNSTABLE)
		term_paragraph(term, 1,
			       "Unstable: it ran while it was read, so its frames may not agree.");
}

static void append_arguments(GString *words, const GArray *variables, const char *inlined_in)
{
	unsigned int count = 0;

	array_for_each(const struct variable, variable, variables) {
		const char *value = variable->is_unset ? NULL : variable->value;

		if (!variable->is_argument || g_strcmp0(variable->inlined_in, inlined_in))
			continue;
		g_string_append_printf(words, "%s%s=%s", count++ ? ", " : "(", variable->name,
				       !value					 ? "?" :
				       strlen(value) > ARGUMENT_BYTES_IN_SUMMARY ? "…" :
										   value);
	}
	g_string_append(words, count ? ")" : "");
}

static void append_call(GString *words, const struct frame *frame, const GArray *variables)
{
	const GArray *inlined = frame->code->inlined;
	g_autofree char *name = frame_name(frame);
	g_autofree char *line = NULL;
	struct source_line source = frame->code->source;
	const char *innermost = NULL;

	g_string_append(words, frame->method == FRAME_SIGNAL ? "(a signal)" : name);
	for (unsigned int i = inlined->len; i--;) {
		innermost = g_array_index(inlined, struct inlined_call, i).function;
		source = g_array_index(inlined, struct inlined_call, i).source;
		g_string_append_printf(words, " → %s", innermost);
	}
	if (!variables)
		return;
	append_arguments(words, variables, innermost);
	line = source_line_words(source);
	if (line)
		g_string_append_printf(words, " at %s", line);
}

/* The innermost frame of the program's own that has a source line; else UINT_MAX. */
static unsigned int focus_of(const struct backtrace *backtrace, const GArray *groups)
{
	array_for_each(const struct frame_group, group, groups) {
		const struct code_point *code = backtrace_frame(backtrace, group->first)->code;

		if (code->source.file && code->object->kind == OBJECT_EXECUTABLE)
			return group->first;
	}
	return UINT_MAX;
}

/* "main → total → sum(x=11, y=22) at demo.c:12" */
static void show_summary(const struct screen *screen, const struct backtrace *backtrace)
{
	const struct stack_report *report = screen->report;
	g_autoptr(GArray) groups = frames_fold(backtrace, false);
	g_autoptr(GString) words = g_string_new(NULL);
	const unsigned int focus = focus_of(backtrace, groups);
	const struct frame_group *group = (const struct frame_group *)groups->data;
	unsigned int count = groups->len;

	for (unsigned int i = 0; i < count; i++)
		if (!g_strcmp0(backtrace_frame(backtrace, group[i].first)->code->function, "main"))
			count = i + 1;
	for (unsigned int i = count; i--;) {
		AUTO(frame_contents) contents = NULL;

		if (i > CALLS_IN_SUMMARY && i + 1 < count && group[i].first != focus)
			continue;
		g_string_append(words, words->len ? " → " : "");
		if (group[i].first == focus)
			contents = report->contents(report->context, backtrace, focus);
		if (i == CALLS_IN_SUMMARY && i + 1 < count && !contents)
			g_string_append(words, "…");
		else if (group[i].period)
			g_string_append_printf(words, "(%s more calls)",
					       format_count(group[i].count).text);
		else
			append_call(words, backtrace_frame(backtrace, group[i].first),
				    contents ? contents->variables : NULL);
	}
	term_paragraph(screen->term, 0, "%s", words->str);
}

static void add_frame(struct screen *screen, GArray *ladder, const struct backtrace *backtrace,
		      unsigned int index)
{
	const struct stack_report *report = screen->report;
	AUTO(frame_contents) contents = report->contents(report->context, backtrace, index);
	const struct object *object = backtrace_frame(backtrace, index)->code->object;

	frame_slots_add_rungs(ladder, backtrace, index, contents, screen->all);
	screen->has_variables |= contents->variables != NULL;
	screen->lacks_variables |=
		object && object->kind == OBJECT_EXECUTABLE && contents->slots->len;
}

static bool is_on_main_stack(const struct stack_report *report, const struct backtrace *backtrace)
{
	const struct frame *outermost = backtrace_frame(backtrace, backtrace->frames->len - 1);

	return report->startup && space_region_at(report->space, outermost->sp) ==
					  space_region_at(report->space, report->startup->address);
}

static void show_drawing(struct screen *screen, const struct backtrace *backtrace)
{
	g_autoptr(GArray) groups = frames_fold(backtrace, screen->all);
	g_autoptr(GArray) ladder = ladder_new();

	if (is_on_main_stack(screen->report, backtrace))
		startup_add_rungs(ladder, screen->report->startup, screen->all);
	if (backtrace->cut_short)
		ladder_add(ladder, &(struct rung){ RUNG_TITLE, STYLE_RED,
						   .name = g_strdup("callers unknown") });
	for (unsigned int i = groups->len; i--;) {
		const struct frame_group *group = &g_array_index(groups, struct frame_group, i);

		if (group->period)
			ladder_add(ladder,
				   &(struct rung){ RUNG_DASHES, STYLE_BOLD,
						   .name = frame_group_words(backtrace, group) });
		else
			add_frame(screen, ladder, backtrace, group->first);
	}
	ladder_draw(screen->term, ladder, screen->all);
}

static void show_kernel(struct term *term, const struct thread_report *report)
{
	const GPtrArray *kernel = report->thread->kernel;
	g_autoptr(GString) calls = g_string_new(NULL);

	for (unsigned int i = kernel ? kernel->len : 0; i--;) {
		const char *symbol = g_ptr_array_index(kernel, i);

		g_string_append_printf(calls, "%s%.*s", calls->len ? " → " : "",
				       (int)strcspn(symbol, "/"), symbol);
	}
	if (calls->len)
		term_paragraph(term, 1, "In the kernel: %s", calls->str);
	else if (!kernel && report->activity.syscall && report->thread->state != 'R')
		term_paragraph(term, 1,
			       "In the kernel: unknown, since only root may see that stack.");
}

static void show_frames(struct screen *screen, const struct thread_report *report)
{
	const struct backtrace *backtrace = report->backtrace;
	struct term *term = screen->term;

	if (!screen->report->contents) {
		frames_list(term, backtrace, screen->all);
		return;
	}
	show_summary(screen, backtrace);
	if (backtrace->cut_short)
		term_paragraph(term, 0, "The walk ends early: %s.", backtrace->cut_short);
	term_newline(term);
	show_drawing(screen, backtrace);
	term_newline(term);
	x86_registers_show(term, report->thread);
	if (report->thread->capture != CAPTURE_HELD)
		show_kernel(term, report);
	if (!screen->all && is_on_main_stack(screen->report, backtrace))
		startup_show_names(term, screen->report->startup);
}

static unsigned int calls_hash(const void *key)
{
	unsigned int hash = 0;

	array_for_each(const struct frame, frame, ((const struct backtrace *)key)->frames)
		hash = 31 * hash + (unsigned int)frame->pc;
	return hash;
}

static gboolean calls_equal(const void *first, const void *second)
{
	const struct backtrace *a = first, *b = second;
	bool same = a->frames->len == b->frames->len && !g_strcmp0(a->cut_short, b->cut_short);

	for (unsigned int i = 0; same && i < a->frames->len; i++)
		same = backtrace_frame(a, i)->pc == backtrace_frame(b, i)->pc;
	return same;
}

static void show_threads(struct screen *screen)
{
	const GArray *threads = screen->report->threads;
	const bool folds = !screen->all && threads->len > THREADS_UNFOLDED;
	g_autoptr(GHashTable) shown = g_hash_table_new(calls_hash, calls_equal);
	bool after_twin = true;

	array_for_each(const struct thread_report, report, threads) {
		const struct backtrace *twin =
			folds ? g_hash_table_lookup(shown, report->backtrace) : NULL;

		if (report != (const void *)threads->data && !(twin && after_twin))
			term_newline(screen->term);
		show_heading(screen, report);
		show_caveats(screen->term, report->thread);
		after_twin = twin;
		if (twin) {
			term_line(screen->term, " in the same calls as thread %d",
				  twin->thread->tid);
		} else if (report->backtrace->frames->len) {
			show_frames(screen, report);
			g_hash_table_add(shown, report->backtrace);
		}
	}
}

void stack_show(struct term *term, const struct stack_report *report, bool all)
{
	struct screen screen = { term, report, .all = all };
	const bool advises = report->contents && !all;

	show_threads(&screen);
	if (report->space->notes->len || advises)
		term_newline(term);
	view_notes(term, report->space);
	if (screen.lacks_variables && !screen.has_variables)
		term_paragraph(
			term, 1,
			"Variables have no names: the program holds no DWARF for them (build it with -g, and not -gsplit-dwarf).");
	if (advises) {
		term_style(term, STYLE_DIM);
		term_paragraph(term, 1,
			       "--brief gives the backtrace alone; --all unfolds everything.");
	}
}
