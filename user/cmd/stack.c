// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cmd/naming.h"
#include "cmd/subject.h"
#include "elf/place_words.h"
#include "elf/pointee.h"
#include "elf/frame_slots.h"
#include "heap/heap.h"
#include "source/activity.h"
#include "source/module.h"
#include "source/startup.h"
#include "source/threads.h"
#include "view/stack.h"

/* To walk a larger heap would cost more than all else together. */
#define HEAP_WALKED_MAX (16 * MIB)

struct stack_options {
	bool all;
	pid_t thread; /* 0 for every one */
};

struct inspection {
	struct target *target;
	struct space *space;
	struct unwinder *unwinder;
	struct pointees *pointees; /* NULL for --brief */
	struct heap *heap; /* read when a variable first points into it */
	bool is_heap_sought;
	struct stack_report report;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct stack_options *own = state->input;

	if (key == 'a')
		own->all = true;
	else if (key == 't')
		own->thread = options_pid(text);
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp_option stack_options[] = {
	{ "all", 'a', .doc = "Fold nothing, and read the debug files of libraries too" },
	{ "thread", 't', "TID", .doc = "Only this thread" },
	{ 0 },
};

static const struct argp stack_argp = {
	stack_options,
	parse_option,
	"TARGET",
	.doc = "Draw each thread's stack frames, slot by slot, with its registers. "
	       "--brief gives the backtraces alone.\v"
	       "Variables have names where the program was built with -g. The module stops nothing; "
	       "without it, each thread is stopped briefly with ptrace.\n\n"
	       "Examples:\n"
	       "  vmview stack --at sum --hit 2 -- ./a.out   in the second call of sum\n"
	       "  sudo vmview stack 1234 --brief             what is it waiting for?\n"
	       "  sudo vmview stack 1234 --json | jq '.threads[].frames[].function'",
};

static void thread_report_clear(void *element)
{
	struct thread_report *thread = element;

	backtrace_free(thread->backtrace);
	activity_clear(&thread->activity);
}

static struct frame_contents *read_contents(void *context, const struct backtrace *backtrace,
					    unsigned int index)
{
	const struct inspection *inspection = context;
	struct frame_contents *contents = frame_slots_read(inspection->unwinder, backtrace, index);

	pointees_fill(inspection->pointees, backtrace->thread, contents);
	return contents;
}

static struct heap *read_small_heap(struct target *target, struct space *space)
{
	const struct peek peek = naming_peek(target);
	AUTO(glibc) glibc = glibc_find(&peek, space);
	g_autoptr(GArray) tcbs = NULL;
	uint64_t size = 0;

	if (!glibc)
		return NULL;
	array_for_each(const struct arena, arena, glibc->arenas)
		size += arena->state.system;
	if (size > HEAP_WALKED_MAX)
		return NULL;
	tcbs = naming_descriptors(target);
	return heap_read(&peek, space, tcbs);
}

static bool is_freed(void *context, uint64_t address)
{
	struct inspection *inspection = context;
	const struct chunk *chunk = NULL;

	if (!inspection->is_heap_sought)
		inspection->heap = read_small_heap(inspection->target, inspection->space);
	inspection->is_heap_sought = true;
	if (inspection->heap && inspection->heap->status == HEAP_SOUND)
		chunk = heap_chunk_at(inspection->heap, address);
	/* A block's last word, and so a pointer just past it, lie in the next chunk's header. */
	return chunk && state_is_free(chunk->state) &&
	       address >= chunk->address + 2 * inspection->space->process.word_size;
}

static GPtrArray *capture(struct target *target, pid_t only, GError **error)
{
	AUTO(space) layout = target_load(target, VMVIEW_QUERY_LAYOUT, RANGE_ALL, error);
	g_autoptr(GPtrArray) threads = *error ? NULL : threads_capture(target, layout, only, error);
	const struct thread *thread = NULL;

	for (unsigned int i = 0; threads && i < threads->len; i++) {
		thread = g_ptr_array_index(threads, i);
		if (thread->capture != CAPTURE_NONE)
			return g_steal_pointer(&threads);
	}
	if (thread)
		fail(error, EPERM, "cannot read the registers of process %d (%s): %s",
		     target->process.pid, target->process.comm, thread->shortfall);
	return NULL;
}

/* A backtrace needs no names but those of the code. */
static struct space *load_names(struct target *target, bool brief, GError **error)
{
	struct space *space;

	if (!brief)
		return naming_load(target, VMVIEW_QUERY_LAYOUT, error);
	space = target_load(target, VMVIEW_QUERY_LAYOUT, RANGE_ALL, error);
	naming_objects(target, space);
	return space;
}

static void note_stop(struct space *space, const GPtrArray *threads)
{
	g_autoptr(GError) refusal = NULL;
	bool stopped = false;

	for (unsigned int i = 0; i < threads->len; i++)
		stopped |= ((struct thread *)g_ptr_array_index(threads, i))->capture ==
			   CAPTURE_STOPPED;
	if (stopped)
		space_note(space, "The process was stopped briefly with ptrace, since %s.",
			   module_check(&refusal) ? "--source=procfs rules out the module" :
						    refusal->message);
}

static void walk_threads(struct inspection *inspection, const GPtrArray *threads, pid_t first)
{
	GArray *reports = inspection->report.threads;

	for (unsigned int i = 0; i < threads->len; i++) {
		struct thread_report report = { .thread = g_ptr_array_index(threads, i) };

		activity_read(inspection->target, report.thread, &report.activity);
		report.backtrace = unwinder_walk(inspection->unwinder, report.thread);
		g_array_insert_val(reports, report.thread->tid == first ? 0 : reports->len, report);
	}
	stack_report_find_deadlocks(&inspection->report);
}

static void name_locks(const struct inspection *inspection)
{
	array_for_each(struct thread_report, thread, inspection->report.threads) {
		struct activity *activity = &thread->activity;
		const struct region *region = space_region_at(inspection->space, activity->lock);

		if (region && inspection->pointees)
			activity->lock_name =
				pointees_name(inspection->pointees, thread->thread, activity->lock);
		else if (region && region->object)
			activity->lock_name = place_words(inspection->space, activity->lock);
	}
}

static void show(const struct stack_report *report, const struct options *options, bool all)
{
	if (options->json) {
		AUTO(json) json = json_new(stdout);

		stack_json(json, report);
	} else {
		AUTO(term) term = options_term(options, stdout);

		stack_show(term, report, all);
	}
}

static void inspect(const struct subject *subject, struct space *space, const GPtrArray *threads,
		    bool all)
{
	const bool brief = subject->options.brief;
	const enum debug_reach reach = all ? DEBUG_ALL : brief ? DEBUG_SMALL : DEBUG_NEAR;
	struct target *target = subject->target;
	AUTO(unwinder) unwinder = unwinder_new(space, reach, target_peek, target);
	AUTO(startup) startup = brief ? NULL : startup_read(target);
	g_autoptr(GArray) reports = g_array_new(false, false, sizeof(struct thread_report));
	struct inspection inspection = { target, space, unwinder,
					 .report = { space, reports, .startup = startup } };
	AUTO(pointees) pointees = NULL;

	g_array_set_clear_func(reports, thread_report_clear);
	unwinder_hide(unwinder, startup_environment_text(target));
	walk_threads(&inspection, threads,
		     subject->tracee ? subject->tracee->stop.tid : subject->pid);
	if (!brief) {
		pointees = pointees_new(unwinder, &inspection.report, is_freed);
		inspection.pointees = pointees;
		inspection.report.contents = read_contents;
		inspection.report.context = &inspection;
	}
	name_locks(&inspection);
	note_stop(space, threads);
	if (!brief && !startup)
		space_note(space,
			   "argc, argv and the environment are not in RAM, or were overwritten.");
	show(&inspection.report, &subject->options, all);
	if (inspection.heap)
		heap_free(inspection.heap);
}

static int stack_run(int argc, char **argv)
{
	struct stack_options own = { 0 };
	AUTO(subject) subject = subject_parse(&stack_argp, &own, argc, argv);
	g_autoptr(GPtrArray) threads = NULL;
	g_autoptr(GError) error = NULL;
	AUTO(space) space = NULL;

	options_expect_end(subject->options.args);
	if (!subject_open(subject, &error))
		return command_status(error);
	/* It is about frames and page tables, which no stack shows. */
	g_clear_pointer(&subject->target->shortfall, g_free);
	threads = capture(subject->target, own.thread, &error);
	/* Afresh, since a thread may have made its stack or loaded its code just now. */
	if (threads)
		space = load_names(subject->target, subject->options.brief, &error);
	if (space && !error)
		inspect(subject, space, threads, own.all);
	return command_status(error);
}

const struct command stack_command = { "stack", "Frames, slot by slot, and registers", stack_run };
