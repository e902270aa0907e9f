/* SPDX-License-Identifier: GPL-2.0 */
/* A process's malloc heap, chunk by chunk, joined with which of its pages are in RAM. */
#ifndef HEAP_HEAP_H
#define HEAP_HEAP_H

#include "heap/glibc.h"

enum chunk_state {
	CHUNK_USED,
	CHUNK_MAPPED, /* in use, and a mapping of its own */
	CHUNK_BOOKKEEPING, /* a thread's tcache itself, or the fence at the end of a stretch */
	CHUNK_TCACHE,
	CHUNK_FASTBIN,
	CHUNK_UNSORTED,
	CHUNK_SMALL,
	CHUNK_LARGE,
	CHUNK_UNLISTED, /* free by its neighbour's word, but not reached on any list */
	CHUNK_TOP,
	CHUNK_STATES,
};

/* There can be millions. */
struct chunk {
	uint64_t address;
	uint64_t size : 48;
	uint64_t state : 4;
	uint64_t arena : 12;
	uint64_t words[2]; /* what it begins with: a free chunk's links; UNKNOWN if not in RAM */
};

/* Memory that chunks tile: the brk area, or one mapping of a thread arena. */
struct stretch {
	struct range range;
	struct range walked; /* from the first chunk to where the walk ended */
	unsigned int arena;
};

struct free_list {
	enum chunk_state state;
	unsigned int arena, bin;
	pid_t tid; /* whose tcache; else 0 */
	unsigned int first, count; /* in heap->listed */
	uint64_t bytes;
};

enum obstacle {
	OBSTACLE_CORRUPT,
	OBSTACLE_CHANGING,
	OBSTACLE_NOT_IN_RAM,
	OBSTACLE_FOREIGN, /* memory that is not malloc's lies in the way */
};

/* Where a walk along chunks or along a list could not go on. */
struct heap_stop {
	uint64_t address;
	enum obstacle cause;
	char *reason;
};

struct tally {
	uint64_t count, bytes, resident;
};

/* Bytes. `system` is `in_use` plus `free`: mappings of their own count in none of these. */
struct heap_totals {
	uint64_t system, in_use, free, free_resident, trimmable;
	struct tally states[CHUNK_STATES];
	const struct chunk *pin; /* the highest chunk that is not free, if free ones lie below */
	uint64_t pinned; /* free but resident, below it */
};

enum heap_status {
	HEAP_SOUND,
	HEAP_PARTIAL,
	HEAP_CHANGING,
	HEAP_CORRUPT,
	HEAP_UNUSED,
	HEAP_UNDECODED,
};

struct heap {
	enum heap_status status;
	char *allocator; /* NULL if unknown */
	char *version; /* glibc's; NULL if unknown */
	char *refusal; /* a sentence: why it is unused or undecoded */

	struct glibc *glibc; /* NULL in those two cases */
	GArray *stretches, *chunks; /* ascending */
	GArray *lists, *listed; /* the latter holds the chunks' addresses, in each list's order */
	GArray *stops;
	bool lists_cut; /* so how much is free is unknown */

	struct heap_totals totals;
	GArray *arena_totals;
	GHashTable *holders; /* from a chunk to a variable that points into it: "main: buffer" */
};

/* `tcbs` are the process's threads. The space must have its runs; it gets malloc's names. */
struct heap *heap_read(const struct peek *peek, struct space *space, const GArray *tcbs);
void heap_free(struct heap *heap);

/* The first stop that looks like corruption, or NULL. */
const struct heap_stop *heap_damage(const struct heap *heap);
/* For a heap whose process was at work: what looked corrupt may be a change half made. */
void heap_excuse(struct heap *heap);

void heap_add_stop(struct heap *heap, uint64_t address, enum obstacle cause, const char *format,
		   ...) G_GNUC_PRINTF(4, 5);
/* The index of the first chunk at or above the address. */
unsigned int heap_chunk_index(const struct heap *heap, uint64_t address);
/* The chunk that holds the address, or NULL. */
const struct chunk *heap_chunk_at(const struct heap *heap, uint64_t address);

static inline struct chunk *heap_chunk(const struct heap *heap, unsigned int index)
{
	return &g_array_index(heap->chunks, struct chunk, index);
}

static inline const struct arena *heap_arena(const struct heap *heap, unsigned int index)
{
	return &g_array_index(heap->glibc->arenas, struct arena, index);
}

static inline struct range chunk_range(const struct chunk *chunk)
{
	return (struct range){ chunk->address, chunk->address + chunk->size };
}

static inline bool state_is_free(unsigned int state)
{
	return state >= CHUNK_TCACHE;
}

const char *chunk_state_name(unsigned int state);

#endif
