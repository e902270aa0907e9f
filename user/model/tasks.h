/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks of a trace, and what is remembered of each from one event to the next. */
#ifndef MODEL_TASKS_H
#define MODEL_TASKS_H

#include <vmview/events.h>

#include "model/layout.h"
#include "model/progress.h"

/* What threads have in common. */
struct group {
	pid_t pid;
	const char *program;
	unsigned int execs; /* in this process and its ancestors; attaching counts as one */
	struct progress progress;
	struct layout *layout;
};

struct task {
	pid_t tid;
	struct group *group; /* reference-counted */
	struct counts traced;
	uint64_t grown; /* the new lowest page of its stack, until the fault that asked for it */
	GByteArray *held; /* the events of an execve, until it is known whether it worked */
	GByteArray *stack; /* its top, in the current call */
	struct site caller; /* worked out from that; ip is 0 until then */
	bool in_malloc;
	GString *texts[SYSCALL_TEXTS]; /* for the current call */
	bool has_text[SYSCALL_TEXTS];
};

/* By tid. Removing a task frees it. */
GHashTable *tasks_new(void);
/* Takes over a reference to the group. */
struct task *tasks_add(GHashTable *tasks, pid_t tid, struct group *group);
void tasks_renumber(GHashTable *tasks, struct task *task, pid_t tid);

static inline struct task *tasks_find(GHashTable *tasks, pid_t tid)
{
	return g_hash_table_lookup(tasks, GINT_TO_POINTER(tid));
}

void task_take_text(struct task *task, const struct probe_text *seen);
/* NULL if the current call has no such text. */
const char *task_text(const struct task *task, int slot);
/* Once, at an execve: turns its arguments into one line that a shell would read back. */
const char *task_command(struct task *task);
/* Fills in all but the site. */
void task_read_call(const struct task *task, const struct probe_syscall *seen,
		    struct syscall_event *call);

/* Takes over the space. */
struct group *group_of_space(struct space *space, unsigned int execs);
/* For a new task. `adopted` is its process's if that ran before the trace; it and `parent` may be
 * NULL. */
struct group *group_of_task(const struct probe_task *seen, const struct task *parent,
			    struct group *adopted);
void group_release(struct group *group);

#endif
