/* SPDX-License-Identifier: GPL-2.0 */
/* Who may look, and the process looked at. */
#ifndef VMVIEW_TARGET_H
#define VMVIEW_TARGET_H

#include <linux/mm_types.h>
#include <linux/pid_namespace.h>

/*
 * One address space of one process. It pins the mm_struct but not the memory, so an open file
 * keeps nothing of a dead process but two structs.
 */
struct target {
	struct pid_namespace *ns; /* the opener's: every id is read and shown in it */
	struct task_struct *task; /* the thread last seen using mm; NULL if none is selected */
	struct mm_struct *mm;
	pid_t pid;
};

int target_check_access(void);
int target_check_open(const struct file *file);

void target_init(struct target *target);
void target_destroy(struct target *target);
int target_select(struct target *target, pid_t id);
bool target_select_from(struct target *target, pid_t first);

bool target_is_alive(struct target *target);
int target_lock(struct target *target);
void target_unlock(struct target *target);

struct thread_list {
	pid_t *ids; /* for kvfree() */
	unsigned int count;
};

/* Replaces the list with the ids of all threads, oldest first, or with @only if that is not 0. */
int target_list_threads(struct target *target, pid_t only, struct thread_list *list);

/* Returns a reference, or NULL. */
struct task_struct *target_find_thread(struct target *target, pid_t tid);

#endif
