/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of glibc's malloc, found by its shape in libc's data and not by symbols.
 * The layout is that of glibc 2.35 to 2.41.
 */
#ifndef HEAP_GLIBC_H
#define HEAP_GLIBC_H

#include "heap/peek.h"

#define FASTBINS_MAX 11
#define BINS 128 /* 0 does not exist, 1 is the unsorted list, and 127 is never used */
#define TCACHE_BINS 64

/* The low bits of a chunk's size. */
#define PREV_INUSE 1
#define IS_MMAPPED 2
#define NON_MAIN_ARENA 4
#define SIZE_FLAGS UINT64_C(7)

/* struct malloc_state. It has no padding, so memcmp() tells whether it has changed. */
struct arena_state {
	uint64_t locked, noncontiguous;
	uint64_t fastbins[FASTBINS_MAX];
	uint64_t top;
	struct {
		uint64_t head; /* what the first and last chunks point back to */
		uint64_t first, last;
	} bins[BINS];
	uint64_t next, threads, system;
};

/* Memory that an arena got in one piece: the brk area, or a mapping of a thread arena. */
struct arena_heap {
	uint64_t start, first_chunk, end;
	uint64_t open_end; /* a mapping that shrank is still accessible up to here */
};

struct arena {
	uint64_t address;
	struct arena_state state;
	GArray *heaps; /* newest first; for the main arena, none */
};

struct glibc {
	size_t word;
	GArray *arenas; /* the main one first, then from old to new */
	uint64_t lost_arena; /* where the list of arenas or of an arena's heaps broke off, or 0 */
	/* From struct malloc_par. */
	uint64_t brk_base, mapped_bytes, mapped_count, map_threshold, huge_page_size;
};

/* libc, or a static executable, which may hold any allocator. NULL if there is neither. */
const struct object *glibc_object(const struct space *space);
/* Where an object keeps its initialised variables. */
struct range object_data(const struct object *object);

/* NULL unless malloc has been used, and its state is in RAM and checks out. */
struct glibc *glibc_find(const struct peek *peek, const struct space *space);
void glibc_free(struct glibc *glibc);
DEFINE_CLEANUP(glibc)

/* Whether malloc has never been called. There must be a glibc_object(). */
bool glibc_is_unused(const struct peek *peek, const struct space *space);
bool glibc_has_arena(const struct glibc *glibc, uint64_t address);

bool arena_read(const struct peek *peek, uint64_t address, struct arena_state *state);

/* The first place for a chunk at or above the address: what follows its header is aligned. */
uint64_t chunk_align(uint64_t address, size_t word);

#endif
