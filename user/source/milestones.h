/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Marks entry, __libc_start_main, main and exit in a launched command with hardware
 * breakpoints, which write nothing into its pages. Each address is known only once the one
 * before is reached, so a thread holds the command there with ptrace, and lets go at main.
 */
#ifndef SOURCE_MILESTONES_H
#define SOURCE_MILESTONES_H

#include "source/probes.h"

/* Called in that thread, with the process stopped. Sets each address, or leaves it 0. */
typedef void symbol_resolver(pid_t pid, const char *const *names, uint64_t *addresses,
			     void *context);

/* The process must be held before its execve. */
struct milestones *milestones_start(struct probe_set *probes, pid_t pid, symbol_resolver *resolve,
				    void *context);
/* A sentence on which phases could not be marked, and why; or NULL. */
const char *milestones_shortfall(const struct milestones *milestones);
/* Lets the process go, if it is still held. */
void milestones_free(struct milestones *milestones);
DEFINE_CLEANUP(milestones)

#endif
