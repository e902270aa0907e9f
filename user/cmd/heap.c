// SPDX-License-Identifier: GPL-2.0
#include "view/heap.h"
#include "cmd/naming.h"
#include "cmd/subject.h"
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

static void reading_free(struct reading *reading)
{
	if (reading->heap)
		heap_free(reading->heap);
	space_free(reading->space);
	g_free(reading);
}

DEFINE_CLEANUP(reading)

static struct reading *reading_take(struct target *target, GError **error)
{
	const struct peek peek = naming_peek(target);
	AUTO(reading) reading = g_new0(struct reading, 1);
	g_autoptr(GArray) tcbs = NULL;

	reading->space = target_load(target, VMVIEW_QUERY_RUNS, RANGE_ALL, error);
	if (*error)
		return NULL;
	naming_objects(target, reading->space);
	tcbs = naming_threads(target, reading->space);
	reading->heap = heap_read(&peek, reading->space, tcbs);
	/* The memory of a process that has gone reads as damage, so ask whether it has. */
	if (reading->heap->status != HEAP_SOUND)
		space_free(target_load(target, VMVIEW_QUERY_LAYOUT, (struct range){ 0, PAGE_BYTES },
				       error));
	return *error ? NULL : g_steal_pointer(&reading);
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
static struct reading *reading_settle(struct target *target, GError **error)
{
	uint64_t seen_at = UNKNOWN;

	for (unsigned int count = 1;; count++) {
		AUTO(reading) reading = reading_take(target, error);
		const struct heap_stop *damage = reading ? heap_damage(reading->heap) : NULL;

		if (!damage ||
		    (damage->address == seen_at && !may_be_at_work(target, reading->heap)))
			return g_steal_pointer(&reading);
		if (count == READINGS_MAX) {
			heap_excuse(reading->heap);
			return g_steal_pointer(&reading);
		}
		seen_at = damage->address;
	}
}

static int heap_run(int argc, char **argv)
{
	bool all = false;
	AUTO(subject) subject = subject_parse(&heap_argp, &all, argc, argv);
	const struct options *options = &subject->options;
	g_autoptr(GError) error = NULL;
	AUTO(reading) reading = NULL;

	options_expect_end(options->args);
	if (subject_open(subject, &error))
		reading = reading_settle(subject->target, &error);
	if (reading && options->json) {
		AUTO(json) json = json_new(stdout);

		heap_json(json, reading->space, reading->heap);
	} else if (reading) {
		AUTO(term) term = options_term(options, stdout);

		heap_show(term, reading->space, reading->heap, all);
	}
	return command_status(error);
}

const struct command heap_command = { "heap", "Chunks, free lists, and RAM held by freed memory",
				      heap_run };
