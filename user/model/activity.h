/* SPDX-License-Identifier: GPL-2.0 */
/* What a thread is doing, as the kernel sees it. */
#ifndef MODEL_ACTIVITY_H
#define MODEL_ACTIVITY_H

#include "model/base.h"

#define ACTIVITY_FILES_MAX 8

struct activity_file {
	int descriptor;
	char *path; /* NULL if unknown */
};

struct activity {
	const char *policy; /* "normal", "fifo"; NULL if unknown */
	int nice;
	int priority; /* as in top: 20 plus nice, and negative for real time */

	const char *syscall; /* NULL if it is in none */
	unsigned int file_count; /* the first few descriptors that it waits on */
	struct activity_file files[ACTIVITY_FILES_MAX];

	uint64_t lock; /* the address of the futex that it waits on, or UNKNOWN */
	uint64_t lock_word; /* or UNKNOWN */
	char *lock_name;
	pid_t owner; /* 0 if unknown */
	bool is_join; /* it waits for the owner to exit */
	bool is_deadlocked; /* the owners lead back to this thread */
};

static inline void activity_clear(struct activity *activity)
{
	for (unsigned int i = 0; i < activity->file_count; i++)
		g_free(activity->files[i].path);
	g_free(activity->lock_name);
}

#endif
