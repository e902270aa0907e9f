/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Marks entry, __libc_start_main, main and exit in a launched command with hardware
 * breakpoints, which write nothing into its pages. Each address is known only once the one
 * before is reached, so a thread holds the command there with ptrace, and lets go at main.
 */
#ifndef SOURCE_MILESTONES_H
#define SOURCE_MILESTONES_H

#include "source/probes.h"

/* Addresses in the process; 0 for those that are not found. */
struct landmarks {
	uint64_t entry, start_main, main, exit;
	uint64_t binding; /* the end of the loader's lazy resolver */
};

/* Called in that thread, with the process stopped, before and after its libraries are loaded. */
typedef struct landmarks landmark_finder(pid_t pid, bool loaded, void *context);

/* The process must be held before its execve. */
struct milestones *milestones_start(struct probe_set *probes, pid_t pid, landmark_finder *find,
				    void *context);
/* Whether the entry point has a breakpoint. That is settled before the program runs. */
bool milestones_mark_entry(const struct milestones *milestones);
/* A sentence on which phases could not be marked, and why; or NULL. */
const char *milestones_shortfall(const struct milestones *milestones);
/* Lets the process go, if it is still held. */
void milestones_free(struct milestones *milestones);

/* Reports the lazy bindings of a running thread and of all that it starts, until `probes` is freed.
 */
void bindings_watch(struct probe_set *probes, pid_t tid, uint64_t binding);

#endif
