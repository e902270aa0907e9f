/* SPDX-License-Identifier: GPL-2.0 */
/* What many processes cost: each by role, and each ELF file across them all. */
#ifndef MODEL_CENSUS_H
#define MODEL_CENSUS_H

#include "model/space.h"

struct census_process {
	pid_t pid;
	uid_t uid;
	const char *comm; /* interned */
	struct vmview_usage usage, roles[ROLE_COUNT];
};

struct census_library {
	const char *path;
	unsigned int processes;
	pid_t last_pid; /* to count each process once */
	struct vmview_usage usage;
};

/* Roles, as few as fit on a line. */
enum group {
	GROUP_CODE,
	GROUP_DATA,
	GROUP_HEAP,
	GROUP_STACK,
	GROUP_ANON,
	GROUP_FILE,
	GROUPS
};

/* From SORT_GROUP up, by the PSS of a group. */
enum sort_key {
	SORT_PID,
	SORT_COMM,
	SORT_RSS,
	SORT_PSS,
	SORT_PRIVATE,
	SORT_SWAP,
	SORT_GROUP
};

struct census {
	GPtrArray *processes, *libraries;
	GHashTable *by_path;
	struct census_process total;
	unsigned int denied; /* processes that the user may not read */
	GArray *gone; /* pids that exited or called execve while they were read */
};

struct census *census_new(void);
void census_free(struct census *census);
DEFINE_CLEANUP(census)

/* The space must be named and have runs. `pss` is its exact total. It is not kept. */
void census_add(struct census *census, const struct space *space, uint64_t pss);
/* Figures go largest first. Libraries follow the key if they have that figure, else PSS. */
void census_sort(struct census *census, unsigned int key);
uint64_t census_group_pss(const struct census_process *process, enum group group);

#endif
