// SPDX-License-Identifier: GPL-2.0
#include "heap/glibc.h"

#include <elf.h>

#include "heap/x86_glibc.h"

/* libc is linked last, so its variables are near the end of a static executable's. */
#define DATA_SEARCHED (128 * KIB)
#define ARENAS_MAX 4096
#define NONCONTIGUOUS_BIT 2
#define ARENA_WORDS_MAX 288

/* The fields of struct malloc_state, in words. Three ints come first, and a bitmap before next. */
struct arena_fields {
	size_t fastbins, top, bins, next, count;
};

static struct arena_fields arena_fields(size_t word)
{
	struct arena_fields at = { .fastbins = (3 * sizeof(int) + word - 1) / word };

	at.top = at.fastbins + x86_glibc(word).fastbins;
	at.bins = at.top + 2;
	at.next = at.bins + 2 * (size_t)(BINS - 1) + BINS / CHAR_BIT / word;
	at.count = at.next + 5;
	return at;
}

uint64_t chunk_align(uint64_t address, size_t word)
{
	return address + (-(address + 2 * word) & (MALLOC_ALIGNMENT - 1));
}

/* An empty bin points at itself, and the last is always empty. */
static bool arena_parse(const uint64_t *words, uint64_t address, size_t word,
			struct arena_state *state)
{
	const struct arena_fields at = arena_fields(word);
	const uint64_t flags = word == sizeof(int) ? words[1] : words[0] >> 32;
	const uint64_t next = words[at.next];

	*state = (struct arena_state){ .locked = (uint32_t)words[0],
				       .noncontiguous = flags & NONCONTIGUOUS_BIT,
				       .top = words[at.top],
				       .next = next,
				       .threads = words[at.next + 2],
				       .system = words[at.next + 3] };
	memcpy(state->fastbins, words + at.fastbins, (at.top - at.fastbins) * sizeof(*words));
	for (size_t bin = 1; bin < BINS; bin++) {
		const size_t field = at.bins + 2 * (bin - 1);

		state->bins[bin].head = address + (field - 2) * word;
		state->bins[bin].first = words[field];
		state->bins[bin].last = words[field + 1];
		if (!words[field])
			return false;
	}
	return state->bins[BINS - 1].first == state->bins[BINS - 1].head && state->top && next &&
	       flags < 4 && state->locked <= 2;
}

bool arena_read(const struct peek *peek, uint64_t address, struct arena_state *state)
{
	const size_t count = arena_fields(peek->word).count;
	uint64_t words[ARENA_WORDS_MAX];

	return peek_words(peek, address, words, count) == count &&
	       arena_parse(words, address, peek->word, state);
}

static bool find_main_arena(const uint64_t *words, size_t count, uint64_t base, size_t word,
			    struct arena *arena)
{
	const struct arena_fields at = arena_fields(word);
	const size_t last_bin = at.bins + 2 * (size_t)(BINS - 2);

	for (size_t i = 0; i + at.count <= count; i++) {
		arena->address = base + i * word;
		if (words[i + last_bin] == arena->address + (last_bin - 2) * word &&
		    arena_parse(words + i, arena->address, word, &arena->state) &&
		    (arena->state.next == arena->address ||
		     arena->state.next % x86_glibc(word).heap_max < PAGE_BYTES / 16))
			return true;
	}
	return false;
}

/* The end of struct malloc_par. The two limits of the tcache follow from each other. */
enum {
	PAR_MAPPED,
	PAR_MAPPED_PEAK,
	PAR_BRK_BASE,
	PAR_TCACHE_BINS,
	PAR_TCACHE_BYTES,
	PAR_TCACHE_COUNT,
	PAR_TAIL
};

static bool params_parse(const uint64_t *words, struct glibc *glibc)
{
	const size_t word = glibc->word;
	/* Seven words and five ints come first; the second int counts the mappings. */
	const uint64_t *tail = words + 7 + (5 * sizeof(int) + word - 1) / word;
	const uint64_t largest =
		MAX((tail[PAR_TCACHE_BYTES] + word + MALLOC_ALIGNMENT - 1) / MALLOC_ALIGNMENT,
		    word / 4);

	if (tail[PAR_TCACHE_BINS] - 1 >= TCACHE_BINS ||
	    tail[PAR_TCACHE_BINS] != largest - word / 4 + 1 ||
	    tail[PAR_TCACHE_COUNT] > UINT16_MAX ||
	    (tail[PAR_MAPPED] | tail[PAR_MAPPED_PEAK] | words[5]) % PAGE_BYTES || !words[3] ||
	    !(tail[PAR_BRK_BASE] || tail[PAR_MAPPED_PEAK] || tail[PAR_TCACHE_BINS] == TCACHE_BINS))
		return false;
	glibc->map_threshold = words[2];
	glibc->huge_page_size = words[5];
	glibc->mapped_count = word == sizeof(int) ? words[8] : words[7] >> 32;
	glibc->mapped_bytes = tail[PAR_MAPPED];
	glibc->brk_base = tail[PAR_BRK_BASE];
	return glibc->mapped_count <= glibc->mapped_bytes / PAGE_BYTES + 1;
}

/* The parameters are defined next to the main arena: libc's last match before it, or its first. */
static bool find_params(const uint64_t *words, size_t count, size_t arena_index,
			struct glibc *glibc)
{
	const size_t size = 7 + 5 + PAR_TAIL;

	for (size_t i = arena_index; i--;)
		if (params_parse(words + i, glibc))
			return true;
	for (size_t i = arena_index + arena_fields(glibc->word).count; i + size <= count; i++)
		if (params_parse(words + i, glibc))
			return true;
	return false;
}

/* Each heap begins with its arena, the heap before, its size and its accessible size. */
static uint64_t load_heaps(const struct peek *peek, struct arena *arena)
{
	const uint64_t most = x86_glibc(peek->word).heap_max, header = arena->address % most;
	const uint64_t first = arena->address - header;
	uint64_t start = arena->state.top - arena->state.top % most, info[4];

	for (;; start = info[1]) {
		const uint64_t used =
			header + (start == first ? arena_fields(peek->word).count * peek->word : 0);

		if (start % most || peek_words(peek, start, info, 4) < 4 ||
		    info[0] != arena->address || info[2] <= used || info[2] > most ||
		    info[3] > most)
			break;
		array_for_each(const struct arena_heap, earlier, arena->heaps)
			if (earlier->start == start)
				return start;
		g_array_append_vals(
			arena->heaps,
			&(struct arena_heap){ start, chunk_align(start + used, peek->word),
					      start + info[2], start + MAX(info[2], info[3]) },
			1);
		if (start == first)
			return 0;
	}
	return start ?: arena->address;
}

static void arena_clear(void *data)
{
	g_array_unref(((struct arena *)data)->heaps);
}

bool glibc_has_arena(const struct glibc *glibc, uint64_t address)
{
	array_for_each(const struct arena, arena, glibc->arenas)
		if (arena->address == address)
			return true;
	return false;
}

static void add_arena(struct glibc *glibc, struct arena *arena)
{
	arena->heaps = g_array_new(false, false, sizeof(struct arena_heap));
	g_array_append_vals(glibc->arenas, arena, 1);
}

static void load_thread_arenas(const struct peek *peek, struct glibc *glibc, struct arena arena)
{
	const uint64_t main_arena = arena.address;
	struct arena *arenas;

	while (arena.state.next != main_arena) {
		arena.address = arena.state.next;
		if (glibc->arenas->len == ARENAS_MAX || glibc_has_arena(glibc, arena.address) ||
		    !arena_read(peek, arena.address, &arena.state)) {
			glibc->lost_arena = arena.address;
			break;
		}
		add_arena(glibc, &arena);
		glibc->lost_arena = load_heaps(peek, &arena) ?: glibc->lost_arena;
	}
	/* The list has the newest first. */
	arenas = (struct arena *)glibc->arenas->data;
	for (unsigned int low = 1, high = glibc->arenas->len - 1; low < high; low++, high--) {
		arena = arenas[low];
		arenas[low] = arenas[high];
		arenas[high] = arena;
	}
}

const struct object *glibc_object(const struct space *space)
{
	for (unsigned int i = space->objects->len; i--;) {
		const struct object *object = space_object(space, i);

		if (g_str_has_prefix(object->name, "libc.so.6") ||
		    g_str_has_prefix(object->name, "libc-2."))
			return object;
	}
	return space->process.interpreter_base ? NULL : space_executable(space);
}

struct range object_data(const struct object *object)
{
	const struct image *image = object->image;
	struct range data = { 0 };

	array_for_each(const struct segment, segment, image->segments)
		if (segment->flags & PF_W)
			data = (struct range){ segment->start,
					       segment->start + segment->file_size };
	data.start = MAX(data.start, MIN(image->relro.end, data.end));
	data.start = MAX(data.start, data.end - MIN(data.end, DATA_SEARCHED)) & ~SIZE_FLAGS;
	return (struct range){ object->bias + data.start, object->bias + data.end };
}

struct glibc *glibc_find(const struct peek *peek, const struct space *space)
{
	const struct object *object = glibc_object(space);
	const struct range data = object ? object_data(object) : (struct range){ 0 };
	struct glibc glibc = { .word = peek->word };
	size_t count;
	g_autofree uint64_t *words = peek_range(peek, data, &count);
	struct arena arena;

	if (!find_main_arena(words, count, data.start, peek->word, &arena) ||
	    !find_params(words, count, (arena.address - data.start) / peek->word, &glibc))
		return NULL;
	glibc.arenas = g_array_new(false, false, sizeof(struct arena));
	g_array_set_clear_func(glibc.arenas, arena_clear);
	add_arena(&glibc, &arena);
	load_thread_arenas(peek, &glibc, arena);
	return g_memdup2(&glibc, sizeof(glibc));
}

/* At first the main arena is all zeros, but for its link to itself and its one thread. */
bool glibc_is_unused(const struct peek *peek, const struct space *space)
{
	const struct range data = object_data(glibc_object(space));
	const struct arena_fields at = arena_fields(peek->word);
	size_t count;
	g_autofree uint64_t *words = peek_range(peek, data, &count);

	for (size_t i = 0; i + at.count <= count; i++)
		if (words[i + at.next] == data.start + i * peek->word &&
		    words[i + at.next + 2] == 1 && !words[i + at.top])
			return true;
	return false;
}

void glibc_free(struct glibc *glibc)
{
	g_array_unref(glibc->arenas);
	g_free(glibc);
}
