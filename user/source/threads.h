/* SPDX-License-Identifier: GPL-2.0 */
/* The registers and stacks of a process's threads. */
#ifndef SOURCE_THREADS_H
#define SOURCE_THREADS_H

#include "model/thread.h"
#include "source/target.h"

/*
 * Both give struct thread pointers, oldest first, and free them with the array.
 * Threads that have exited are left out.
 */

/* Registers only, and it never stops anything. Without the module it may learn little. */
GPtrArray *threads_list(struct target *target, GError **error);

/*
 * Registers and stacks, of every thread or, unless `tid` is 0, of that one. Without the
 * module this takes a brief ptrace stop, except of threads that the caller holds under
 * ptrace already. The space's regions say where each stack ends.
 */
GPtrArray *threads_capture(struct target *target, const struct space *space, pid_t tid,
			   GError **error);

#endif
