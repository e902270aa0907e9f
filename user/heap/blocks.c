// SPDX-License-Identifier: GPL-2.0
#include "heap/blocks.h"

#include "heap/x86_glibc.h"
#include "model/marks.h"
#include "model/pages.h"

#define DEFAULT_THRESHOLD (128 * KIB)
#define QUICK_MISSES 384
#define STRIDING_MISSES 65536
/* Past this many pages in RAM with no block, a gap is likely some other allocator's heap. */
#define HASTY_MISSES 1024
/* The mappings of other allocators, which blocks get merged with, tend to be multiples of this. */
#define ROUND_SIZE (256 * KIB)

struct blocks {
	GArray *found; /* struct part */
	uint64_t bytes;
};

struct search {
	const struct peek *peek;
	const struct space *space;
	const struct glibc *glibc;
	enum blocks_effort effort;
	uint64_t smallest, misses;
	/* Where this pass tries first in each gap, and how far on after that; 0 for no further. */
	uint64_t phase, stride;
	struct blocks blocks;
};

static bool is_private_anonymous(const struct region *region)
{
	return region && !(region->flags & (VMVIEW_VMA_FILE | VMVIEW_VMA_SHARED)) &&
	       (!region->path || g_str_has_prefix(region->path, "[anon:"));
}

/* mprotect or madvise may have cut a block into several regions. */
static bool is_mapped(const struct space *space, uint64_t start, uint64_t end)
{
	while (start < end) {
		const struct region *region = space_region_at(space, start);

		if (!is_private_anonymous(region))
			return false;
		start = region->end;
	}
	return true;
}

static bool search_is_over(const struct search *search)
{
	return search->blocks.bytes >= search->glibc->mapped_bytes ||
	       (search->effort == BLOCKS_QUICK && search->misses >= QUICK_MISSES) ||
	       (search->effort == BLOCKS_STRIDING && search->misses >= STRIDING_MISSES);
}

/* The size of the block that starts on this page, or 0. */
static uint64_t block_at(const struct search *search, uint64_t page)
{
	const uint64_t chunk = chunk_align(page, search->peek->word), lead = chunk - page;
	uint64_t header[2], size;

	if (search->effort != BLOCKS_QUICK &&
	    pages_at(search->space, page).state != VMVIEW_STATE_ANON)
		return 0;
	if (peek_words(search->peek, chunk, header, 2) < 2 || header[0] != lead)
		return 0;
	size = header[1] - IS_MMAPPED + lead;
	if (size % PAGE_BYTES || size > search->glibc->mapped_bytes - search->blocks.bytes)
		return 0;
	return is_mapped(search->space, page, page + size) ? size : 0;
}

/* Where to try after a miss. */
static uint64_t next_try(const struct search *search, uint64_t at, struct range gap)
{
	const uint64_t stride = search->stride;
	struct page_cursor cursor;
	struct run run;

	if (!stride || at + stride >= gap.end)
		return gap.end;
	if (stride == ROUND_SIZE)
		return at + stride;
	cursor = pages_begin(search->space, (struct range){ at + stride, gap.end });
	while (pages_next(&cursor, &run))
		if (run.state == VMVIEW_STATE_ANON)
			return run.start;
	return gap.end;
}

/* Adds what stays unexplained to `left`. Returns where the last block ends, maybe past the gap. */
static uint64_t search_gap(struct search *search, struct range gap, GArray *left)
{
	uint64_t unexplained = gap.start, misses = 0;

	for (uint64_t at = gap.start + search->phase; at < gap.end && !search_is_over(search);) {
		const uint64_t size = block_at(search, at);

		if (!size) {
			search->misses++;
			if (search->effort == BLOCKS_HASTY && ++misses == HASTY_MISSES)
				break;
			at = next_try(search, at, gap);
			continue;
		}
		if (unexplained < at)
			g_array_append_vals(left, &(struct range){ unexplained, at }, 1);
		/* In the middle of a mapping, data can look like a header. */
		marks_add(search->blocks.found,
			  (struct part){ at, at + size, ROLE_HEAP, "large malloc block",
					 .guess = search->stride });
		search->blocks.bytes += size;
		unexplained = at += size;
	}
	if (unexplained < gap.end)
		g_array_append_vals(left, &(struct range){ unexplained, gap.end }, 1);
	return unexplained;
}

/* Takes over the gaps, and returns those that are left. */
static GArray *search_gaps(struct search *search, GArray *gaps)
{
	GArray *left = g_array_new(false, false, sizeof(struct range));
	uint64_t done = 0;

	array_for_each(struct range, gap, gaps) {
		gap->start = MAX(gap->start, done);
		/* The odd pages below a block are among the odd pages of its gap. */
		if (gap->start < gap->end && (gap->end - gap->start) % ROUND_SIZE >= search->phase)
			done = search_gap(search, *gap, left);
	}
	g_array_unref(gaps);
	return left;
}

static GArray *first_gaps(const struct search *search)
{
	GArray *gaps = g_array_new(false, false, sizeof(struct range));

	for (unsigned int i = 0; i < search->space->regions->len; i++) {
		const struct region *region = space_region(search->space, i);

		if (!is_private_anonymous(region) || !(region->flags & VMVIEW_VMA_READ))
			continue;
		for (unsigned int j = 0; j < region->part_count; j++) {
			const struct part *part = &region->parts[j];
			const struct range gap = { page_up(part->start), part->end };

			/* A block may begin with a sliver, and go on as a thread's stack. */
			if (part->role == ROLE_ANON && gap.start + search->smallest <= region->end)
				g_array_append_val(gaps, gap);
		}
	}
	return gaps;
}

static struct blocks blocks_find(const struct peek *peek, const struct space *space,
				 const struct glibc *glibc, enum blocks_effort effort)
{
	struct search search = { peek, space, glibc, .effort = effort };
	GArray *gaps;

	search.blocks.found = marks_new();
	search.smallest = effort == BLOCKS_QUICK ? MIN(glibc->map_threshold, DEFAULT_THRESHOLD) : 0;
	gaps = search_gaps(&search, first_gaps(&search));
	search.stride = effort <= BLOCKS_STRIDING ? ROUND_SIZE : PAGE_BYTES;
	for (; search.phase < search.stride && !search_is_over(&search); search.phase += PAGE_BYTES)
		gaps = search_gaps(&search, gaps);
	g_array_unref(gaps);
	return search.blocks;
}

static void name_arenas(struct space *space, const struct glibc *glibc)
{
	const uint64_t most = x86_glibc(glibc->word).heap_max;
	g_autoptr(GArray) marks = marks_new();

	array_for_each(const struct arena, arena, glibc->arenas) {
		array_for_each(const struct arena_heap, heap, arena->heaps) {
			marks_add(marks, (struct part){ heap->start, heap->open_end, ROLE_HEAP,
							.name = "thread arena" });
			marks_add(marks,
				  (struct part){ heap->open_end, heap->start + most, ROLE_RESERVED,
						 .name = "arena's room to grow" });
		}
	}
	marks_apply(marks, space, MARKS_ON_ANONYMOUS);
}

/* malloc's own totals settle any doubt. */
static bool are_all(const struct blocks *blocks, const struct glibc *glibc)
{
	return blocks->bytes == glibc->mapped_bytes && blocks->found->len == glibc->mapped_count;
}

GArray *blocks_name(const struct peek *peek, struct space *space, const struct glibc *glibc,
		    enum blocks_effort effort)
{
	struct blocks blocks;

	name_arenas(space, glibc);
	blocks = blocks_find(peek, space, glibc, BLOCKS_QUICK);
	for (enum blocks_effort more = BLOCKS_STRIDING; more <= effort && !are_all(&blocks, glibc);
	     more++) {
		g_array_unref(blocks.found);
		blocks = blocks_find(peek, space, glibc, more);
	}
	if (are_all(&blocks, glibc))
		array_for_each(struct part, block, blocks.found)
			block->guess = false;
	marks_apply(blocks.found, space, MARKS_ON_ANONYMOUS);
	if (blocks.bytes < glibc->mapped_bytes)
		space_note(
			space, "%" PRIu64 "K of malloc's large blocks could not be located: %s.",
			(glibc->mapped_bytes - blocks.bytes) / KIB,
			effort == BLOCKS_QUICK ?
				"'vmview heap' searches further" :
				"a header is not in RAM, has been overwritten, or has just gone");
	return blocks.found;
}
