/* SPDX-License-Identifier: GPL-2.0 */
/* A race is a target that changes its memory or itself without pause, and readers that watch it. */
#ifndef RACES_H
#define RACES_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "../targets/module-client.h"

#define HUGE (2 * MIB)
#define GIB (1024 * MIB)
#define READERS 3

/* Where the changes happen: small, so that a walk is cheap. Only hugetlb fills the whole GiB. */
#define ARENA ((char *)0x100000000000)
#define ARENA_SIZE (4 * HUGE)
/* The stack of a thread that every target has, the witness. All of it is always in RAM. */
#define STACK (ARENA + 2 * GIB)
#define STACK_SIZE (16 * PAGE)
/* A byte that differs from one target to the next, and never changes in one. */
#define IDENTITY (ARENA + 3 * GIB)

enum race_flag {
	RESIDENT = 1 << 0, /* every page of the arena is always in RAM */
	MORTAL = 1 << 1, /* each round has a new target */
	BY_WITNESS = 1 << 2, /* the witness makes the changes; otherwise it naps */
	INSIDE = 1 << 3, /* the readers are threads of the target */
	ONE_FILE = 1 << 4, /* the readers share an open file, and so get parts of answers */
	KILLING = 1 << 5, /* readers are killed and replaced */
	FAILING = 1 << 6, /* the readers' allocations and copies fail at random */
	UNLOADING = 1 << 7, /* the module is removed and inserted */
};

/* What a reader can come across, as proof that the race took place. */
enum sight {
	SAW_SHARED = 1 << 0,
	SAW_HUGE = 1 << 1,
	SAW_GIGANTIC = 1 << 2,
	SAW_SWAP = 1 << 3,
	SAW_MIGRATING = 1 << 4,
	SAW_PROTNONE = 1 << 5,
	SAW_STALE = 1 << 6,
	SAW_UNSTABLE = 1 << 7,
	SAW_NO_MEMORY = 1 << 8,
	SAW_NO_MODULE = 1 << 9,
};

struct race {
	const char *name;
	void (*prepare)(void); /* both run in the target */
	void (*round)(void);
	unsigned int flags;
	unsigned int sights; /* the race goes on until all have been seen, */
	const char *path; /* and the module has taken this path of kmod/race.c */
	unsigned int odds; /* against a window being widened, if not the usual */
	const char *setting; /* a file that holds 1 during the race, and 0 after it */
};

/* Shared by all the processes of a race. */
struct board {
	atomic_int pid; /* of the target */
	atomic_ulong rounds, walks, captures;
	atomic_uint sights;
	atomic_bool over;
};

extern const struct race races[]; /* ends with a NULL name */
extern const struct race *race;
extern struct board *board;
extern _Thread_local unsigned int seed;

/* A number below @limit. */
static inline size_t pick(size_t limit)
{
	return rand_r(&seed) % limit;
}

/* The first byte of each page of the arena is this, or 0 until it has been written. */
static inline char mark_of(const char *page)
{
	return (char)(1 + (uintptr_t)page / PAGE % 64);
}

void write_number(const char *path, long number);
pid_t fork_seeded(void);

void run_target(void);
void run_reader(void);
void share_one_file(void);

#endif
