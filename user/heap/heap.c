// SPDX-License-Identifier: GPL-2.0
#include "heap/heap.h"

#include "heap/allocator.h"
#include "heap/blocks.h"
#include "heap/chunks.h"
#include "heap/lists.h"
#include "heap/totals.h"

const char *chunk_state_name(unsigned int state)
{
	static const char *const names[CHUNK_STATES] = {
		[CHUNK_USED] = "used",
		[CHUNK_MAPPED] = "mmapped",
		[CHUNK_BOOKKEEPING] = "bookkeeping",
		[CHUNK_TCACHE] = "tcache",
		[CHUNK_FASTBIN] = "fastbin",
		[CHUNK_UNSORTED] = "unsorted",
		[CHUNK_SMALL] = "small",
		[CHUNK_LARGE] = "large",
		[CHUNK_UNLISTED] = "unlisted",
		[CHUNK_TOP] = "top",
	};

	return names[state];
}

void heap_add_stop(struct heap *heap, uint64_t address, enum obstacle cause, const char *format,
		   ...)
{
	struct heap_stop stop = { address, cause, NULL };
	va_list args;

	va_start(args, format);
	stop.reason = g_strdup_vprintf(format, args);
	va_end(args);
	g_array_append_val(heap->stops, stop);
	heap->status = MAX(heap->status, cause == OBSTACLE_CORRUPT ? HEAP_CORRUPT : HEAP_PARTIAL);
}

unsigned int heap_chunk_index(const struct heap *heap, uint64_t address)
{
	unsigned int low = 0, high = heap->chunks->len;

	while (low < high) {
		const unsigned int middle = low + (high - low) / 2;

		if (heap_chunk(heap, middle)->address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct chunk *heap_chunk_at(const struct heap *heap, uint64_t address)
{
	const unsigned int above = heap_chunk_index(heap, address + 1);

	return above && address < chunk_range(heap_chunk(heap, above - 1)).end ?
		       heap_chunk(heap, above - 1) :
		       NULL;
}

const struct heap_stop *heap_damage(const struct heap *heap)
{
	array_for_each(const struct heap_stop, stop, heap->stops)
		if (stop->cause == OBSTACLE_CORRUPT)
			return stop;
	return NULL;
}

void heap_excuse(struct heap *heap)
{
	array_for_each(struct heap_stop, stop, heap->stops)
		if (stop->cause == OBSTACLE_CORRUPT)
			stop->cause = OBSTACLE_CHANGING;
	heap->status = HEAP_CHANGING;
}

static bool has_changed(const struct peek *peek, const struct glibc *glibc)
{
	array_for_each(const struct arena, arena, glibc->arenas) {
		struct arena_state now;

		if (!arena_read(peek, arena->address, &now) ||
		    memcmp(&now, &arena->state, sizeof(now)) != 0)
			return true;
	}
	return false;
}

static void stop_clear(void *stop)
{
	g_free(((struct heap_stop *)stop)->reason);
}

static struct heap *heap_new(void)
{
	struct heap *heap = g_new0(struct heap, 1);

	heap->stretches = g_array_new(false, false, sizeof(struct stretch));
	heap->chunks = g_array_new(false, false, sizeof(struct chunk));
	heap->lists = g_array_new(false, false, sizeof(struct free_list));
	heap->listed = g_array_new(false, false, sizeof(uint64_t));
	heap->stops = g_array_new(false, false, sizeof(struct heap_stop));
	heap->arena_totals = g_array_new(false, true, sizeof(struct heap_totals));
	heap->holders = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_array_set_clear_func(heap->stops, stop_clear);
	return heap;
}

struct heap *heap_read(const struct peek *peek, struct space *space, const GArray *tcbs)
{
	struct heap *heap = heap_new();

	allocator_identify(peek, space, heap);
	if (heap->glibc) {
		g_autoptr(GArray) blocks = blocks_name(peek, space, heap->glibc, BLOCKS_THOROUGH);

		chunks_walk(peek, space, blocks, heap);
		lists_follow(peek, space, tcbs, heap);
		if (has_changed(peek, heap->glibc))
			heap->status = MAX(heap->status, HEAP_CHANGING);
	}
	totals_add_up(space, heap);
	return heap;
}

void heap_free(struct heap *heap)
{
	if (heap->glibc)
		glibc_free(heap->glibc);
	g_array_unref(heap->stretches);
	g_array_unref(heap->chunks);
	g_array_unref(heap->lists);
	g_array_unref(heap->listed);
	g_array_unref(heap->stops);
	g_array_unref(heap->arena_totals);
	g_hash_table_unref(heap->holders);
	g_free(heap->allocator);
	g_free(heap->version);
	g_free(heap->refusal);
	g_free(heap);
}
