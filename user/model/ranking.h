/* SPDX-License-Identifier: GPL-2.0 */
/* Events added up, under keys. */
#ifndef MODEL_RANKING_H
#define MODEL_RANKING_H

#include "model/event.h"

/* Nothing but uint64_t, so that they can be sorted and added by offset. */
struct figures {
	uint64_t faults, major; /* those that the kernel counts */
	uint64_t causes[CAUSES];
	uint64_t touched; /* pages that had no entry when they were touched */
	uint64_t mapped; /* those, and the neighbours that came with them */
	uint64_t huge; /* faults that mapped a huge page */
	uint64_t copied; /* bytes */
	uint64_t fault_ns, untimed;
	uint64_t calls, errors, call_ns;
};

/* Takes faults and system calls, and ignores the rest. */
void figures_add(struct figures *figures, const struct event *event);
enum cause figures_main_cause(const struct figures *figures);

/* Names are compared by address, so they must be interned or constant. */
struct rank_key {
	const char *object, *name, *file, *syscall, *creator;
	uint64_t line; /* or, with no file and no name, an offset into the object */
};

struct rank {
	struct rank_key key;
	struct figures figures;
	struct ranking *detail; /* the same events under other keys, or NULL */
};

struct ranking {
	GPtrArray *ranks; /* in order of first appearance, until sorted */
	GHashTable *by_key;
	struct rank *last;
};

struct ranking *ranking_new(void);
void ranking_free(struct ranking *ranking);

/* Finds the rank, or makes it. */
struct rank *ranking_at(struct ranking *ranking, const struct rank_key *key);
/*
 * The same for a live trace, which has RANKS_MAX of room: a new rank takes one, and once there is
 * none, new keys share a rank called "(the rest)".
 */
#define RANKS_MAX 32768
struct rank *ranking_within(struct ranking *ranking, const struct rank_key *key,
			    unsigned int *room);
/* Largest first, by one member of struct figures: give its offsetof(). */
void ranking_sort(struct ranking *ranking, size_t figure);
/* The ranks from this one on, as one. */
struct figures ranking_beyond(const struct ranking *ranking, unsigned int first);

static inline struct rank *ranking_rank(const struct ranking *ranking, unsigned int index)
{
	return g_ptr_array_index(ranking->ranks, index);
}

/* The keys that more than one summary uses. */
struct rank_key rank_key_of_memory(const struct label *label);
struct rank_key rank_key_of_code(const struct fault_event *fault);
/* As fine as the program allows: a line, else a function, else an instruction. */
struct rank_key rank_key_of_line(const struct fault_event *fault);

#endif
