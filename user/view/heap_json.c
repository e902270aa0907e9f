// SPDX-License-Identifier: GPL-2.0
#include "heap/totals.h"
#include "view/heap.h"
#include "view/json_fields.h"
#include "view/space_json.h"

static void json_totals_fields(struct json *json, const struct heap_totals *totals)
{
	json_number(json, "size", totals->system);
	json_number(json, "in_use", totals->in_use);
	json_number(json, "free", totals->free);
	json_number(json, "free_resident", totals->free_resident);
	json_number(json, "trimmable", totals->trimmable);
	json_address(json, "pin", totals->pin ? totals->pin->address : UNKNOWN);
	json_number(json, "pinned", totals->free_resident == UNKNOWN ? UNKNOWN : totals->pinned);
}

static void json_totals(struct json *json, const struct heap *heap)
{
	const uint64_t none = heap->status == HEAP_UNUSED ? 0 : UNKNOWN;

	json_begin_object(json, "totals");
	json_totals_fields(json, &heap->totals);
	json_number(json, "mmapped", heap->glibc ? heap->glibc->mapped_bytes : none);
	json_end(json);
	json_begin_object(json, "states");
	for (unsigned int state = 0; heap->glibc && state < CHUNK_STATES; state++) {
		const struct tally *tally = &heap->totals.states[state];

		json_begin_object(json, chunk_state_name(state));
		json_number(json, "count", tally->count);
		json_number(json, "size", tally->bytes);
		json_number(json, "resident", tally->resident);
		json_end(json);
	}
	json_end(json);
}

static void json_stop(struct json *json, const struct heap_stop *stop)
{
	static const char *const causes[] = { [OBSTACLE_CORRUPT] = "corrupt",
					      [OBSTACLE_CHANGING] = "changing",
					      [OBSTACLE_NOT_IN_RAM] = "not-in-ram",
					      [OBSTACLE_FOREIGN] = "foreign" };

	json_begin_object(json, NULL);
	json_address(json, "addr", stop->address);
	json_string(json, "cause", causes[stop->cause]);
	json_string(json, "reason", stop->reason);
	json_end(json);
}

static void json_arena(struct json *json, const struct heap *heap, unsigned int index)
{
	json_begin_object(json, NULL);
	json_address(json, "addr", heap_arena(heap, index)->address);
	json_number(json, "threads", heap_arena(heap, index)->state.threads);
	json_totals_fields(json, &g_array_index(heap->arena_totals, struct heap_totals, index));
	json_begin_array(json, "ranges");
	array_for_each(const struct stretch, stretch, heap->stretches) {
		if (stretch->arena != index)
			continue;
		json_begin_object(json, NULL);
		json_address(json, "start", stretch->range.start);
		json_address(json, "end", stretch->range.end);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

static void json_list(struct json *json, const struct heap *heap, const struct free_list *list)
{
	json_begin_object(json, NULL);
	json_string(json, "kind", chunk_state_name(list->state));
	json_number(json, "bin", list->bin);
	json_number(json, "arena", list->tid ? UNKNOWN : list->arena);
	json_id(json, "tid", list->tid);
	json_number(json, "size", list->bytes);
	json_begin_array(json, "chunks");
	for (unsigned int i = 0; i < list->count; i++)
		json_address(json, NULL, g_array_index(heap->listed, uint64_t, list->first + i));
	json_end(json);
	json_end(json);
}

static void json_chunk(struct json *json, const struct space *space, const struct chunk *chunk)
{
	json_begin_object(json, NULL);
	json_address(json, "addr", chunk->address);
	json_address(json, "pointer", chunk->address + 2 * (uint64_t)space->process.word_size);
	json_number(json, "size", chunk->size);
	json_string(json, "state", chunk_state_name(chunk->state));
	json_number(json, "arena", chunk->state == CHUNK_MAPPED ? UNKNOWN : chunk->arena);
	json_number(json, "resident", totals_resident(space, chunk_range(chunk)));
	json_end(json);
}

void heap_json(struct json *json, const struct space *space, const struct heap *heap)
{
	static const char *const statuses[] = {
		[HEAP_SOUND] = "sound",	      [HEAP_PARTIAL] = "partial",
		[HEAP_CHANGING] = "changing", [HEAP_CORRUPT] = "corrupt",
		[HEAP_UNUSED] = "unused",     [HEAP_UNDECODED] = "undecoded",
	};

	json_begin_space(json, space);
	json_string(json, "allocator", heap->allocator);
	json_string(json, "version", heap->version);
	json_string(json, "status", statuses[heap->status]);
	json_string(json, "reason", heap->refusal);
	json_totals(json, heap);
	json_begin_array(json, "stops");
	array_for_each(const struct heap_stop, stop, heap->stops)
		json_stop(json, stop);
	json_end(json);
	json_begin_array(json, "arenas");
	for (unsigned int i = 0; i < heap->arena_totals->len; i++)
		json_arena(json, heap, i);
	json_end(json);
	json_begin_array(json, "lists");
	array_for_each(const struct free_list, list, heap->lists)
		json_list(json, heap, list);
	json_end(json);
	json_begin_array(json, "chunks");
	array_for_each(const struct chunk, chunk, heap->chunks)
		json_chunk(json, space, chunk);
	json_end(json);
	json_end(json);
}
