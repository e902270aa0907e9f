// SPDX-License-Identifier: GPL-2.0
#include "cmd/holders.h"

#include "elf/variables.h"
#include "source/threads.h"

#define FRAMES_SEARCHED 64

/* The outermost frame is searched last, and so wins: its name tends to be the owner's. */
static void add_frame(struct unwinder *unwinder, const struct backtrace *backtrace,
		      unsigned int index, struct heap *heap)
{
	g_autoptr(GArray) variables = variables_read(unwinder, backtrace, index);
	const char *function = backtrace_frame(backtrace, index)->code->function;

	for (unsigned int i = variables ? variables->len : 0; i--;) {
		const struct variable *variable = &g_array_index(variables, struct variable, i);
		const struct chunk *chunk =
			variable->is_pointer && variable->value && !variable->is_unset ?
				heap_chunk_at(heap, variable->word) :
				NULL;

		/* One that points at a header is the end of the block before. */
		if (chunk && variable->word >= chunk->address + 2 * heap->glibc->word)
			g_hash_table_insert(heap->holders, (void *)chunk,
					    g_strdup_printf("%s: %s",
							    variable->inlined_in ?:
								    function	 ?:
										   "?",
							    variable->name));
	}
}

void holders_find(struct target *target, const struct space *space, struct heap *heap)
{
	const struct object *executable = space_executable(space);
	g_autoptr(GPtrArray) threads = executable && debuginfo_in_reach(executable, DEBUG_SMALL) ?
					       threads_capture(target, space, 0, NULL) :
					       NULL;
	AUTO(unwinder) unwinder = unwinder_new(space, DEBUG_SMALL, target_peek, target);

	for (unsigned int i = 0; threads && i < threads->len; i++) {
		AUTO(backtrace)
		backtrace = unwinder_walk_some(unwinder, g_ptr_array_index(threads, i),
					       FRAMES_SEARCHED);

		for (unsigned int frame = 0; frame < backtrace->frames->len; frame++)
			add_frame(unwinder, backtrace, frame, heap);
	}
}
