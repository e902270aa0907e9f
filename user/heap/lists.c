// SPDX-License-Identifier: GPL-2.0
#include "heap/lists.h"

#include "heap/chunks.h"
#include "heap/tcache.h"
#include "heap/x86_glibc.h"

#define FIRST_LARGE_BIN 64

struct follower {
	const struct peek *peek;
	const struct space *space;
	struct heap *heap;
	GHashTable *strays; /* chunks that the walk did not reach, by address */
	struct free_list list; /* being followed */
	uint64_t holder; /* of the link being followed */
};

static bool cut(struct follower *follower, enum obstacle cause, const char *problem, uint64_t value)
{
	const struct free_list *list = &follower->list;

	heap_add_stop(follower->heap, follower->holder, cause,
		      "on %s list %u, it links to 0x%" PRIx64 ", %s", chunk_state_name(list->state),
		      list->bin, value, problem);
	follower->heap->lists_cut = true;
	return false;
}

/* Whether a chunk could be here without the walk having seen it. */
static bool is_unwalked(const struct heap *heap, uint64_t address)
{
	const struct stretch *stretch = ranges_find(heap->stretches, address);

	if (address != chunk_align(address, heap->glibc->word))
		return false;
	return stretch ? address >= stretch->walked.end :
			 heap_arena(heap, 0)->state.noncontiguous || heap->glibc->lost_arena;
}

static struct chunk *read_stray(struct follower *follower, uint64_t address)
{
	const struct stretch *stretch = ranges_find(follower->heap->stretches, address);
	const struct region *region = space_region_at(follower->space, address);
	uint64_t header[4];
	const size_t count = peek_words(follower->peek, address, header, 4);
	const uint64_t size = header[1] & ~SIZE_FLAGS;
	const struct chunk chunk = { address,
				     size,
				     CHUNK_USED,
				     stretch ? stretch->arena : 0,
				     { count > 2 ? header[2] : UNKNOWN,
				       count > 3 ? header[3] : UNKNOWN } };
	struct chunk *stray;

	if (!region || !size || size > heap_arena(follower->heap, chunk.arena)->state.system)
		return NULL;
	stray = g_memdup2(&chunk, sizeof(chunk));
	g_hash_table_insert(follower->strays, GSIZE_TO_POINTER(address), stray);
	return stray;
}

static struct chunk *find_chunk(struct follower *follower, uint64_t address)
{
	const struct heap *heap = follower->heap;
	const unsigned int index = heap_chunk_index(heap, address);

	if (index < heap->chunks->len && heap_chunk(heap, index)->address == address)
		return heap_chunk(heap, index);
	if (!is_unwalked(heap, address))
		return NULL;
	return g_hash_table_lookup(follower->strays, GSIZE_TO_POINTER(address)) ?:
		       read_stray(follower, address);
}

static enum obstacle why_not_found(const struct follower *follower, uint64_t address)
{
	uint64_t header[2];

	if (!is_unwalked(follower->heap, address) ||
	    peek_words(follower->peek, address, header, 2) == 2)
		return OBSTACLE_CORRUPT;
	return chunks_blame(follower->space, address);
}

/* The one size of a list's chunks, or 0 if they may differ. */
static uint64_t list_chunk_size(const struct free_list *list, size_t word)
{
	const uint64_t smallest = 4 * word;

	switch (list->state) {
	case CHUNK_TCACHE:
		return smallest + (uint64_t)list->bin * MALLOC_ALIGNMENT;
	case CHUNK_FASTBIN:
		return smallest + (uint64_t)list->bin * 2 * word;
	case CHUNK_SMALL:
		return smallest + (uint64_t)(list->bin - 2) * MALLOC_ALIGNMENT;
	default:
		return 0;
	}
}

/* Adds a chunk to the list. Each can be added only once, so no list is followed for ever. */
static bool claim(struct follower *follower, uint64_t address, const struct chunk **claimed)
{
	struct free_list *list = &follower->list;
	const uint64_t size = list_chunk_size(list, follower->peek->word);
	struct chunk *chunk = find_chunk(follower, address);

	if (!chunk && why_not_found(follower, address) == OBSTACLE_CORRUPT)
		return cut(follower, OBSTACLE_CORRUPT,
			   "which is no chunk, as after a write to freed memory", address);
	if (!chunk || chunk->words[0] == UNKNOWN)
		return cut(follower, OBSTACLE_NOT_IN_RAM, "which is in swap, or cannot be read",
			   address);
	if (chunk->state != CHUNK_USED && chunk->state != CHUNK_UNLISTED)
		return cut(follower, OBSTACLE_CORRUPT,
			   "which is on a list already, as after a double free", address);
	if (size && chunk->size != size)
		return cut(follower, OBSTACLE_CORRUPT, "whose size is not that of the list",
			   address);
	chunk->state = list->state;
	list->count++;
	list->bytes += chunk->size;
	g_array_append_val(follower->heap->listed, address);
	follower->holder = address;
	*claimed = chunk;
	return true;
}

static void begin_list(struct follower *follower, struct free_list list, uint64_t holder)
{
	list.first = follower->heap->listed->len;
	follower->list = list;
	follower->holder = holder;
}

static void end_list(struct follower *follower)
{
	if (follower->list.count)
		g_array_append_val(follower->heap->lists, follower->list);
}

/*
 * A tcache's links point past the header, by `skip`, and a fastbin's at it. Both are scrambled
 * with the page number of the place where they are kept.
 */
static bool follow_single(struct follower *follower, uint64_t link, uint64_t skip)
{
	const struct chunk *chunk = NULL;

	while (link && claim(follower, link - skip, &chunk))
		link = chunk->words[0] ^ ((chunk->address + 2 * follower->peek->word) >> PAGE_BITS);
	end_list(follower);
	return !link;
}

static void follow_double(struct follower *follower, uint64_t head, uint64_t link)
{
	const struct chunk *chunk = NULL;

	for (uint64_t before = head; link != head && claim(follower, link, &chunk);
	     before = link, link = chunk->words[0]) {
		if (chunk->words[1] != before) {
			cut(follower, OBSTACLE_CORRUPT,
			    "backwards, which is not the chunk before, as after a write to freed memory",
			    chunk->words[1]);
			break;
		}
	}
	end_list(follower);
}

static void follow_tcache(struct follower *follower, const struct tcache *tcache)
{
	struct chunk *own = tcache->known ? find_chunk(follower, tcache->chunk) : NULL;
	struct heap *heap = follower->heap;

	if (!tcache->known) {
		heap_add_stop(heap, tcache->chunk, OBSTACLE_NOT_IN_RAM,
			      "the tcache of thread %d is in swap, or was not found", tcache->tid);
		heap->lists_cut = true;
		return;
	}
	if (own && own->state == CHUNK_USED)
		own->state = CHUNK_BOOKKEEPING;
	for (unsigned int bin = 0; bin < TCACHE_BINS; bin++) {
		begin_list(follower,
			   (struct free_list){ CHUNK_TCACHE, own ? own->arena : 0, bin,
					       .tid = tcache->tid },
			   tcache->chunk);
		if (!follow_single(follower, tcache->entries[bin], 2 * follower->peek->word) ||
		    follower->list.count == tcache->counts[bin])
			continue;
		heap_add_stop(heap, follower->holder, OBSTACLE_CORRUPT,
			      "tcache list %u ends with it, after %u chunks of %u", bin,
			      follower->list.count, tcache->counts[bin]);
		heap->lists_cut = true;
	}
}

/* Its stretch says how large the top is, even if its header is lost. */
static void add_stray_top(struct follower *follower, unsigned int index)
{
	const struct arena_state *arena = &heap_arena(follower->heap, index)->state;
	const struct stretch *stretch = ranges_find(follower->heap->stretches, arena->top);
	struct chunk top = { arena->top, 0, CHUNK_TOP, index, { UNKNOWN, UNKNOWN } }, *read;

	if (!arena->system || (stretch && arena->top < stretch->walked.end))
		return;
	if (stretch && !arena->noncontiguous) {
		top.size = stretch->range.end - arena->top;
		g_hash_table_insert(follower->strays, GSIZE_TO_POINTER(top.address),
				    g_memdup2(&top, sizeof(top)));
		return;
	}
	read = find_chunk(follower, arena->top);
	if (read) {
		read->state = CHUNK_TOP;
		return;
	}
	heap_add_stop(follower->heap, arena->top, why_not_found(follower, arena->top),
		      "the top of arena %u should be here", index);
	follower->heap->lists_cut = true;
}

static void follow_arena(struct follower *follower, unsigned int index)
{
	const struct arena *arena = heap_arena(follower->heap, index);

	add_stray_top(follower, index);
	for (unsigned int bin = 0; bin < FASTBINS_MAX; bin++) {
		begin_list(follower, (struct free_list){ CHUNK_FASTBIN, index, .bin = bin },
			   arena->address);
		follow_single(follower, arena->state.fastbins[bin], 0);
	}
	for (unsigned int bin = 1; bin < BINS; bin++) {
		const enum chunk_state state = bin == 1		     ? CHUNK_UNSORTED :
					       bin < FIRST_LARGE_BIN ? CHUNK_SMALL :
								       CHUNK_LARGE;

		begin_list(follower, (struct free_list){ state, index, .bin = bin },
			   arena->address);
		follow_double(follower, arena->state.bins[bin].head, arena->state.bins[bin].first);
	}
}

static void merge_strays(struct heap *heap, GHashTable *strays)
{
	GHashTableIter each;
	void *stray;

	if (!g_hash_table_size(strays))
		return;
	g_hash_table_iter_init(&each, strays);
	while (g_hash_table_iter_next(&each, NULL, &stray))
		g_array_append_vals(heap->chunks, stray, 1);
	g_array_sort(heap->chunks, ranges_compare);
}

static void check_all_listed(struct heap *heap)
{
	array_for_each(const struct chunk, chunk, heap->chunks) {
		if (chunk->state == CHUNK_UNLISTED && !heap->lists_cut) {
			heap_add_stop(heap, chunk->address, OBSTACLE_CORRUPT,
				      "the next chunk says that it is free, but it is on no list");
			heap->lists_cut = true;
		}
	}
}

static void check_all_threads(struct heap *heap, const struct space *space, const GArray *tcbs)
{
	/* A main thread that has exited is still counted. */
	unsigned int missing = space->process.threads - 1;

	array_for_each(const struct tcb, tcb, tcbs)
		missing -= missing && tcb->tid && tcb->tid != space->process.pid;
	if (!missing && tcbs->len)
		return;
	heap_add_stop(heap, UNKNOWN, OBSTACLE_NOT_IN_RAM,
		      "the tcaches of %u thread%s are unknown, for want of a descriptor in RAM",
		      MAX(missing, 1), plural(MAX(missing, 1)));
	heap->lists_cut = true;
}

void lists_follow(const struct peek *peek, const struct space *space, const GArray *tcbs,
		  struct heap *heap)
{
	g_autoptr(GHashTable) strays = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GArray) tcaches = tcache_find_all(peek, heap->glibc, tcbs);
	struct follower follower = { peek, space, heap, .strays = strays };

	array_for_each(const struct tcache, tcache, tcaches)
		follow_tcache(&follower, tcache);
	for (unsigned int i = 0; i < heap->glibc->arenas->len; i++)
		follow_arena(&follower, i);
	merge_strays(heap, strays);
	check_all_listed(heap);
	check_all_threads(heap, space, tcbs);
}
