/* SPDX-License-Identifier: GPL-2.0 */
/* Who made each anonymous mapping, and what for. The kernel merges neighbours; these stay apart. */
#ifndef MODEL_ORIGINS_H
#define MODEL_ORIGINS_H

#include "model/event.h"
#include "model/space.h"

struct origins *origins_new(void);
struct origins *origins_copy(const struct origins *origins);
void origins_free(struct origins *origins);

/* Takes the names that were found for a process from outside. */
void origins_adopt(struct origins *origins, const struct space *space);

/* Who made a system call. */
struct requester {
	const char *name; /* interned, or NULL */
	bool is_malloc;
	pid_t tid;
};

/* Follows mmap, munmap, mremap, prctl and arch_prctl, which began at the time given. */
void origins_follow_call(struct origins *origins, const struct syscall_event *call, uint64_t began,
			 struct requester requester);
/* A new thread's stack pointer divides its block: TLS above, stack below. */
void origins_follow_thread(struct origins *origins, pid_t tid, uint64_t sp);

/* Adds what it knows to the label of an address. */
void origins_label(const struct origins *origins, uint64_t address, struct label *label);

#endif
