/* SPDX-License-Identifier: GPL-2.0 */
/* A process to look at, through the module, /proc or a snapshot. Looking never changes it. */
#ifndef SOURCE_TARGET_H
#define SOURCE_TARGET_H

#include "model/space.h"

enum source_choice {
	SOURCE_BEST,
	SOURCE_MODULE,
	SOURCE_PROCFS
};

struct target {
	const struct source *source;
	struct process process;
	pid_t tid; /* a live thread: the main one, unless it has exited */
	int proc; /* /proc/TID; -1 for a snapshot */
	char *shortfall; /* a sentence: what this source cannot tell, and how to get it; or NULL */
	void *state; /* the source's own */
};

struct source {
	const char *name;
	bool (*load)(struct target *target, struct space *space, enum vmview_query detail,
		     struct range range, GError **error);
	/* NULL if the source has no contents. */
	size_t (*read)(struct target *target, uint64_t address, void *buffer, size_t size);
	/* NULL if the source cannot see page tables. */
	bool (*translate)(struct target *target, uint64_t address,
			  struct vmview_translation *translation, GError **error);
	void (*close)(struct target *target);
};

/* Any thread's id will do. */
struct target *target_open(pid_t pid, enum source_choice choice, GError **error);
void target_free(struct target *target);
DEFINE_CLEANUP(target)

/*
 * The regions that overlap the range, unnamed, with the runs inside the range if the
 * detail is VMVIEW_QUERY_RUNS or _FRAMES rather than _TOTALS. It is never NULL: after an
 * error, such as ESTALE for an exit or exec, it holds what was seen until then.
 */
struct space *target_load(struct target *target, enum vmview_query detail, struct range range,
			  GError **error);
/* Replaces the runs of a space with fresh ones for the range. */
bool target_load_runs(struct target *target, struct space *space, enum vmview_query detail,
		      struct range range, GError **error);

/* Copies memory up to the first page that is not in RAM, and returns how much that was. */
size_t target_read(struct target *target, uint64_t address, void *buffer, size_t size);
/* The same, as a callback for code that knows no sources. */
size_t target_peek(void *target, uint64_t address, void *buffer, size_t size);

#endif
