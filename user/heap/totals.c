// SPDX-License-Identifier: GPL-2.0
#include "heap/totals.h"

#include "model/pages.h"

/* A free chunk keeps its header and up to four links. */
#define FREE_CHUNK_WORDS 6

uint64_t totals_resident(const struct space *space, struct range range)
{
	struct page_cursor cursor = pages_begin(space, range);
	uint64_t bytes = 0;
	struct run run;

	while (pages_next(&cursor, &run)) {
		if (run.state == STATE_UNKNOWN)
			return UNKNOWN;
		bytes += run.state == VMVIEW_STATE_ANON ? run.end - run.start : 0;
	}
	return bytes;
}

static struct heap_totals *arena_totals(const struct heap *heap, unsigned int index)
{
	return &g_array_index(heap->arena_totals, struct heap_totals, index);
}

/* madvise drops the whole pages of a hole, as far as the first that is locked. */
static uint64_t hole_trimmable(const struct space *space, struct range hole, size_t word)
{
	struct range pages = { page_up(hole.start + FREE_CHUNK_WORDS * word), page_down(hole.end) };

	if (pages.start >= pages.end)
		return 0;
	for (unsigned int i = space_region_index(space, pages.start);
	     i < space->regions->len && space_region(space, i)->start < pages.end; i++)
		if (space_region(space, i)->flags & VMVIEW_VMA_LOCKED)
			pages.end = MAX(space_region(space, i)->start, pages.start);
	return totals_resident(space, pages);
}

/* The break comes down, if it is still where malloc left it, to leave the smallest chunk. */
static uint64_t top_trimmable(const struct space *space, struct range top,
			      const struct glibc *glibc)
{
	const uint64_t kept = 4 * glibc->word + 1, unit = glibc->huge_page_size ?: PAGE_BYTES;
	const struct region *last = space_region_at(space, top.end - 1);
	const struct region *above = space_region_at(space, top.end);

	if (top.end - top.start < kept || !last || g_strcmp0(last->path, "[heap]") ||
	    (above && above->path == last->path))
		return 0;
	top.start = top.end - (top.end - top.start - kept) / unit * unit;
	return totals_resident(space, top);
}

/* A tcache keeps its chunks from malloc_trim(), which first merges all the other free ones. */
static bool is_mergeable(const struct chunk *chunk)
{
	return state_is_free(chunk->state) && chunk->state != CHUNK_TCACHE;
}

static void add_trimmable(const struct space *space, struct heap *heap)
{
	for (unsigned int i = 0; i < heap->chunks->len; i++) {
		const struct chunk *chunk = heap_chunk(heap, i);
		struct heap_totals *totals = arena_totals(heap, chunk->arena);
		struct range hole = chunk_range(chunk);

		if (!is_mergeable(chunk))
			continue;
		while (i + 1 < heap->chunks->len && chunk[1].address == hole.end &&
		       is_mergeable(chunk + 1)) {
			chunk = heap_chunk(heap, ++i);
			hole.end += chunk->size;
		}
		/* It leaves the top of a thread arena alone. */
		if (chunk->state != CHUNK_TOP)
			totals->trimmable = figure_add(
				totals->trimmable, hole_trimmable(space, hole, heap->glibc->word));
		else if (!chunk->arena)
			totals->trimmable = figure_add(totals->trimmable,
						       top_trimmable(space, hole, heap->glibc));
	}
}

static void tally_add(struct tally *sum, struct tally tally)
{
	sum->count += tally.count;
	sum->bytes += tally.bytes;
	sum->resident = figure_add(sum->resident, tally.resident);
}

static void add_chunks(const struct space *space, struct heap *heap)
{
	array_for_each(const struct chunk, chunk, heap->chunks) {
		struct heap_totals *totals = chunk->state == CHUNK_MAPPED ?
						     &heap->totals :
						     arena_totals(heap, chunk->arena);
		const uint64_t resident = totals_resident(space, chunk_range(chunk));

		tally_add(&totals->states[chunk->state],
			  (struct tally){ 1, chunk->size, resident });
		if (state_is_free(chunk->state)) {
			totals->free += chunk->size;
			totals->free_resident = figure_add(totals->free_resident, resident);
		}
	}
}

/* An arena shrinks only from its top, down to the first chunk that cannot merge with it. */
static void find_pin(const struct space *space, const struct heap *heap, unsigned int arena)
{
	struct heap_totals *totals = arena_totals(heap, arena);
	const uint64_t top = heap_arena(heap, arena)->state.top;
	unsigned int index = heap_chunk_index(heap, top);
	uint64_t above = 0;

	if (index == heap->chunks->len || totals->free_resident == UNKNOWN)
		return;
	for (; index; index--) {
		const struct chunk *chunk = heap_chunk(heap, index);

		if (chunk_range(chunk - 1).end != chunk->address)
			return;
		above += totals_resident(space, chunk_range(chunk));
		if (is_mergeable(chunk - 1))
			continue;
		if (state_is_free(chunk[-1].state))
			above += totals_resident(space, chunk_range(chunk - 1));
		totals->pinned = totals->free_resident - MIN(above, totals->free_resident);
		totals->pin = totals->pinned ? chunk - 1 : NULL;
		return;
	}
}

static void add_arena(struct heap_totals *sum, const struct heap_totals *arena)
{
	sum->system += arena->system;
	sum->in_use = figure_add(sum->in_use, arena->in_use);
	sum->free = figure_add(sum->free, arena->free);
	sum->free_resident = figure_add(sum->free_resident, arena->free_resident);
	sum->trimmable = figure_add(sum->trimmable, arena->trimmable);
	for (unsigned int state = 0; state < CHUNK_STATES; state++)
		tally_add(&sum->states[state], arena->states[state]);
	if (arena->pinned > sum->pinned) {
		sum->pin = arena->pin;
		sum->pinned = arena->pinned;
	}
}

static void forget_free(struct heap_totals *totals)
{
	totals->in_use = totals->free = totals->free_resident = totals->trimmable = UNKNOWN;
}

void totals_add_up(const struct space *space, struct heap *heap)
{
	if (heap->status == HEAP_UNDECODED) {
		forget_free(&heap->totals);
		heap->totals.system = UNKNOWN;
	}
	if (!heap->glibc)
		return;
	g_array_set_size(heap->arena_totals, heap->glibc->arenas->len);
	add_chunks(space, heap);
	add_trimmable(space, heap);
	for (unsigned int i = 0; i < heap->arena_totals->len; i++) {
		struct heap_totals *totals = arena_totals(heap, i);

		/* As mallinfo2() reckons it, so that it holds where the walk stopped short. */
		totals->system = heap_arena(heap, i)->state.system;
		totals->in_use = totals->system - totals->free;
		if (heap->lists_cut || totals->free > totals->system)
			forget_free(totals);
		/* It might as well abort. */
		if (heap_damage(heap))
			totals->trimmable = UNKNOWN;
		find_pin(space, heap, i);
		add_arena(&heap->totals, totals);
	}
	if (heap->glibc->lost_arena)
		heap->totals.system = UNKNOWN;
}
