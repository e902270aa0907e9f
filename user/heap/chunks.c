// SPDX-License-Identifier: GPL-2.0
#include "heap/chunks.h"

#include "heap/x86_glibc.h"
#include "model/pages.h"

#define WINDOW_MAX (64 * PAGE_BYTES)

/* The first words of a chunk. */
enum {
	PREV_SIZE,
	SIZE,
	LINKS,
	HEADER_WORDS = LINKS + 2
};

struct walk {
	const struct peek *peek;
	const struct space *space;
	struct heap *heap;
	struct range window; /* of the target's memory, copied into `words` */
	uint64_t *words;
	const struct part *block, *blocks_end; /* those not yet among the chunks */
};

enum obstacle chunks_blame(const struct space *space, uint64_t address)
{
	const struct region *region = space_region_at(space, address);
	const unsigned int state = pages_at(space, address).state;

	return !region || state == VMVIEW_STATE_ABSENT || state == VMVIEW_STATE_ZERO ?
		       OBSTACLE_CORRUPT :
		       OBSTACLE_NOT_IN_RAM;
}

/* The window grows while chunks are small, and shrinks to a page where they leap. */
static void slide_window(struct walk *walk, uint64_t address, uint64_t limit)
{
	const struct range old = walk->window;
	const bool onward = address >= old.start && address < old.end + PAGE_BYTES;
	const uint64_t size = onward ? MIN(2 * (old.end - old.start), WINDOW_MAX - PAGE_BYTES) : 0;
	const size_t word = walk->peek->word;
	const uint64_t end = page_up(MIN(address + size, limit - 1) + HEADER_WORDS * word);

	walk->window.start = address;
	walk->window.end = address + word * peek_words(walk->peek, address, walk->words,
						       MIN(end - address, WINDOW_MAX) / word);
}

/* Links that are not in RAM are UNKNOWN. False if the size is not. */
static bool read_header(struct walk *walk, uint64_t address, uint64_t limit,
			uint64_t header[HEADER_WORDS])
{
	const size_t word = walk->peek->word;

	if (address < walk->window.start || address + HEADER_WORDS * word > walk->window.end)
		slide_window(walk, address, limit);
	for (size_t i = 0; i < HEADER_WORDS; i++)
		header[i] = address + i * word < walk->window.end ?
				    walk->words[(address - walk->window.start) / word + i] :
				    UNKNOWN;
	return address + LINKS * word <= walk->window.end;
}

static void add_chunk(struct walk *walk, struct range range, enum chunk_state state,
		      unsigned int arena, const uint64_t header[HEADER_WORDS])
{
	const struct chunk chunk = { range.start,
				     range.end - range.start,
				     state,
				     arena,
				     { header[LINKS], header[LINKS + 1] } };

	g_array_append_val(walk->heap->chunks, chunk);
}

/* memalign puts a second header further into the block, where its alignment falls. */
static uint64_t aligned_header(struct walk *walk, const struct part *block)
{
	const size_t word = walk->peek->word;
	uint64_t header[HEADER_WORDS];

	for (uint64_t align = 2 * (uint64_t)MALLOC_ALIGNMENT; align < block->end - block->start;
	     align *= 2) {
		const uint64_t address = ((block->start + align) & -align) - LINKS * word;

		if (read_header(walk, address, address + 1, header) &&
		    header[PREV_SIZE] == address - block->start &&
		    header[SIZE] == block->end - address + IS_MMAPPED)
			return address;
	}
	return chunk_align(block->start, word);
}

static void add_blocks_below(struct walk *walk, uint64_t limit)
{
	for (; walk->block < walk->blocks_end && walk->block->start < limit; walk->block++) {
		uint64_t header[HEADER_WORDS], address;

		walk->window = (struct range){ 0 };
		address = aligned_header(walk, walk->block);
		read_header(walk, address, walk->block->end, header);
		add_chunk(walk, (struct range){ address, walk->block->end }, CHUNK_MAPPED, 0,
			  header);
	}
}

/* Tiny chunks, always in use, close a stretch that malloc could not lengthen. */
static bool is_fence(struct walk *walk, const struct stretch *stretch, uint64_t size)
{
	const uint64_t at = stretch->walked.end, tiny = LINKS * walk->peek->word;
	uint64_t next[HEADER_WORDS];

	if (stretch->arena)
		return size <= tiny && stretch->range.end - at <= 2 * tiny + MALLOC_ALIGNMENT;
	return size == tiny && read_header(walk, at + tiny, stretch->range.end, next) &&
	       next[SIZE] == tiny + PREV_INUSE;
}

static void pass_fence(struct walk *walk, struct stretch *stretch, const uint64_t *header)
{
	const uint64_t at = stretch->walked.end;

	stretch->walked.end = stretch->arena ? stretch->range.end : at + 4 * walk->peek->word;
	add_chunk(walk, (struct range){ at, stretch->walked.end }, CHUNK_BOOKKEEPING,
		  stretch->arena, header);
	if (!stretch->arena)
		heap_add_stop(
			walk->heap, at, OBSTACLE_FOREIGN,
			"the program moved the break itself, or brk failed, and malloc keeps no "
			"record of where its chunks go on");
}

/* What is wrong with the header at the end of the walk so far, or NULL. The caller frees it. */
static char *find_fault(const struct walk *walk, const struct stretch *stretch,
			const uint64_t *header)
{
	const struct arena_state *arena = &heap_arena(walk->heap, stretch->arena)->state;
	const uint64_t at = stretch->walked.end, size = header[SIZE] & ~SIZE_FLAGS;
	const uint64_t limit =
		arena->top > at ? MIN(arena->top, stretch->range.end) : stretch->range.end;

	if (at == arena->top ? size == limit - at || (arena->noncontiguous && size < limit - at) :
			       size >= 4 * walk->peek->word && size % MALLOC_ALIGNMENT == 0 &&
				       size <= limit - at && !(header[SIZE] & IS_MMAPPED))
		return NULL;
	if (at == stretch->walked.start)
		return g_strdup_printf("its size field holds 0x%" PRIx64, header[SIZE]);
	return g_strdup_printf("its size field holds 0x%" PRIx64
			       "; the chunk before it, at 0x%" PRIx64 ", may have overflowed",
			       header[SIZE],
			       heap_chunk(walk->heap, walk->heap->chunks->len - 1)->address);
}

/* A header also says whether the chunk before it is free, and if so repeats its size. */
static bool judge_previous(struct walk *walk, const struct stretch *stretch, const uint64_t *header)
{
	struct heap *heap = walk->heap;
	struct chunk *previous = stretch->walked.end == stretch->walked.start ?
					 NULL :
					 heap_chunk(heap, heap->chunks->len - 1);

	if (header[SIZE] & PREV_INUSE)
		return true;
	if (previous && previous->size == header[PREV_SIZE]) {
		previous->state = CHUNK_UNLISTED;
		return true;
	}
	heap_add_stop(heap, stretch->walked.end, OBSTACLE_CORRUPT,
		      "it says that a free chunk of 0x%" PRIx64
		      " bytes comes before it, and none does",
		      header[PREV_SIZE]);
	return false;
}

/* Returns false when the walk of this stretch is over. */
static bool step(struct walk *walk, struct stretch *stretch)
{
	const uint64_t at = stretch->walked.end;
	const bool top = at == heap_arena(walk->heap, stretch->arena)->state.top;
	g_autofree char *fault = NULL;
	uint64_t header[HEADER_WORDS], size;

	if (!read_header(walk, at, stretch->range.end, header)) {
		heap_add_stop(walk->heap, at, chunks_blame(walk->space, at), "its header is %s",
			      chunks_blame(walk->space, at) == OBSTACLE_CORRUPT ?
				      "on a page that was never written" :
				      "in swap, or cannot be read");
		return false;
	}
	size = header[SIZE] & ~SIZE_FLAGS;
	if (!top && is_fence(walk, stretch, size)) {
		if (judge_previous(walk, stretch, header))
			pass_fence(walk, stretch, header);
		return false;
	}
	fault = find_fault(walk, stretch, header);
	if (fault)
		heap_add_stop(walk->heap, at, OBSTACLE_CORRUPT, "%s", fault);
	if (fault || !judge_previous(walk, stretch, header))
		return false;
	stretch->walked.end += size;
	add_chunk(walk, (struct range){ at, at + size }, top ? CHUNK_TOP : CHUNK_USED,
		  stretch->arena, header);
	return stretch->walked.end < stretch->range.end && !top;
}

/* Where brk has failed, the main arena goes on in mappings, and only its start is on record. */
static void add_main_stretch(struct heap *heap, const struct space *space)
{
	const struct arena_state *state = &heap_arena(heap, 0)->state;
	const uint64_t base = heap->glibc->brk_base, first = chunk_align(base, heap->glibc->word);
	const struct region *region = space_region_at(space, base);
	const struct stretch stretch = {
		{ base, state->noncontiguous && region ? region->end : base + state->system },
		{ first, first },
		0
	};

	if (state->system && stretch.range.end > first)
		g_array_append_val(heap->stretches, stretch);
}

static void add_stretches(struct heap *heap, const struct space *space)
{
	add_main_stretch(heap, space);
	for (unsigned int i = 1; i < heap->glibc->arenas->len; i++) {
		array_for_each(const struct arena_heap, piece, heap_arena(heap, i)->heaps) {
			const struct stretch stretch = { { piece->start, piece->end },
							 { piece->first_chunk, piece->first_chunk },
							 i };

			g_array_append_val(heap->stretches, stretch);
		}
	}
	g_array_sort(heap->stretches, ranges_compare);
	if (!heap->glibc->lost_arena)
		return;
	heap_add_stop(heap, heap->glibc->lost_arena, chunks_blame(space, heap->glibc->lost_arena),
		      "the record of an arena should be here, and is not in RAM or makes no sense");
	heap->lists_cut = true;
}

void chunks_walk(const struct peek *peek, const struct space *space, const GArray *blocks,
		 struct heap *heap)
{
	static uint64_t words[WINDOW_MAX / sizeof(uint32_t)];
	struct walk walk = { peek, space, heap, .words = words };
	uint64_t done = 0;

	if (blocks->len) {
		walk.block = (const struct part *)blocks->data;
		walk.blocks_end = walk.block + blocks->len;
	}
	add_stretches(heap, space);
	array_for_each(struct stretch, stretch, heap->stretches) {
		add_blocks_below(&walk, stretch->range.start);
		/* Only a damaged arena makes stretches overlap, and chunks must stay in order. */
		while (stretch->range.start >= done && step(&walk, stretch))
			continue;
		done = MAX(done, stretch->walked.end);
	}
	add_blocks_below(&walk, UINT64_MAX);
}
