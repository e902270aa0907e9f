// SPDX-License-Identifier: GPL-2.0
#include "view/heap.h"
#include "cmd/holders.h"
#include "cmd/naming.h"
#include "cmd/subject.h"
#include "source/module.h"
#include "source/threads.h"

#define READINGS_MAX 3

static const struct argp_option heap_options[] = {
	{ "all", 'a', .doc = "List every chunk, arena and free list, however many there are" },
	{ 0 },
};

static const struct argp heap_argp = {
	heap_options,
	options_parse_all,
	"TARGET",
	.doc = "Show glibc's malloc heap: what is in use, what is free, and how much of that is "
	       "still in RAM.\v"
	       "Examples:\n"
	       "  sudo vmview heap 1234\n"
	       "  vmview heap --at exit -- ./a.out\n"
	       "  sudo vmview heap 1234 --json | jq .totals.trimmable",
};

struct reading {
	struct space *space;
	struct heap *heap;
};

static void reading_clear(struct reading *reading)
{
	g_clear_pointer(&reading->heap, heap_free);
	g_clear_pointer(&reading->space, space_free);
}

static bool reading_take(struct target *target, struct reading *reading, GError **error)
{
	const struct peek peek = naming_peek(target);
	const struct range none = { 0, PAGE_BYTES };
	g_autoptr(GArray) tcbs = NULL;

	reading_clear(reading);
	reading->space = target_load(target, VMVIEW_QUERY_RUNS, RANGE_ALL, error);
	if (*error)
		return false;
	naming_objects(target, reading->space);
	tcbs = naming_threads(target, reading->space);
	reading->heap = heap_read(&peek, reading->space, tcbs);
	/* The memory of a process that has gone reads as damage, so ask whether it has. */
	if (reading->heap->status != HEAP_SOUND)
		space_free(target_load(target, VMVIEW_QUERY_LAYOUT, none, error));
	return !*error;
}

/* A thread that waits for a CPU, or for a page, may be half-way through malloc. */
static bool may_be_at_work(struct target *target, const struct heap *heap)
{
	g_autoptr(GPtrArray) threads = threads_list(target, NULL);

	for (unsigned int i = 0; threads && i < threads->len; i++)
		if (strchr("RD", ((const struct thread *)g_ptr_array_index(threads, i))->state))
			return true;
	array_for_each(const struct arena, arena, heap->glibc->arenas)
		if (arena->state.locked)
			return true;
	return false;
}

/* Damage counts as such only if it is seen twice in one place, in a process at rest. */
static bool reading_settle(struct target *target, struct reading *reading, GError **error)
{
	uint64_t seen_at = UNKNOWN;

	for (unsigned int count = 0; count < READINGS_MAX; count++) {
		const struct heap_stop *damage;

		if (!reading_take(target, reading, error))
			return false;
		damage = heap_damage(reading->heap);
		if (!damage ||
		    (damage->address == seen_at && !may_be_at_work(target, reading->heap)))
			return true;
		seen_at = damage->address;
	}
	heap_excuse(reading->heap);
	return true;
}

static void reading_show(const struct subject *subject, const struct reading *reading, bool all)
{
	if (subject->options.json) {
		AUTO(json) json = json_new(stdout);

		heap_json(json, reading->space, reading->heap);
	} else {
		AUTO(term) term = options_term(&subject->options, stdout);

		/* A nicety is no reason to stop a process. */
		if (reading->heap->glibc &&
		    (subject->tracee || subject->target->source == &module_source))
			holders_find(subject->target, reading->space, reading->heap);
		heap_show(term, reading->space, reading->heap, all);
	}
}

static int heap_run(int argc, char **argv)
{
	bool all = false;
	AUTO(subject) subject = subject_parse(&heap_argp, &all, argc, argv);
	g_autoptr(GError) error = NULL;
	struct reading reading = { 0 };

	options_expect_end(subject->options.args);
	if (subject_open(subject, &error) && reading_settle(subject->target, &reading, &error))
		reading_show(subject, &reading, all);
	reading_clear(&reading);
	return command_status(error);
}

const struct command heap_command = { "heap", "Chunks, free lists, and RAM held by freed memory",
				      heap_run };
