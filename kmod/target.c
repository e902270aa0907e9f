// SPDX-License-Identifier: GPL-2.0
#include <linux/capability.h>
#include <linux/delay.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "race.h"
#include "target.h"

/*
 * The module goes round ptrace's checks and the LSMs, so it asks for all that those could ask.
 * It is called on every operation, which makes an inherited descriptor worthless.
 */
int target_check_access(void)
{
	if (!capable(CAP_SYS_ADMIN) || !capable(CAP_SYS_PTRACE))
		return -EPERM;
	/* Frames and their contents are as confidential as /proc/kcore. */
	return security_locked_down(LOCKDOWN_KCORE);
}

/* Root may ignore a file's mode. */
int target_check_open(const struct file *file)
{
	return file->f_mode & FMODE_WRITE ? -EACCES : target_check_access();
}

void target_init(struct target *target)
{
	*target = (struct target){ .ns = get_pid_ns(task_active_pid_ns(current)) };
}

static void deselect(struct target *target)
{
	if (!target->task)
		return;
	mmdrop(target->mm);
	put_task_struct(target->task);
	target->task = NULL;
	target->mm = NULL;
}

void target_destroy(struct target *target)
{
	deselect(target);
	put_pid_ns(target->ns);
}

/* Under RCU. The main thread may have exited while others live on. */
static int select_process(struct target *target, struct task_struct *task)
{
	struct task_struct *thread;

	if (task->flags & PF_KTHREAD)
		return -ENXIO;

	for_each_thread(task, thread) {
		task_lock(thread);
		target->mm = thread->mm;
		if (target->mm)
			mmgrab(target->mm);
		task_unlock(thread);

		if (target->mm) {
			target->task = get_task_struct(thread);
			target->pid = task_tgid_nr_ns(thread, target->ns);
			return 0;
		}
	}
	return -EOWNERDEAD;
}

/* Selects the process of any thread. After a failure nothing is selected. */
int target_select(struct target *target, pid_t id)
{
	struct task_struct *task;
	int err;

	deselect(target);
	rcu_read_lock();
	task = pid_task(find_pid_ns(id, target->ns), PIDTYPE_PID);
	err = task ? select_process(target, task) : -ESRCH;
	rcu_read_unlock();
	return err;
}

/* Selects the lowest process from @first up that has an address space, if there is one. */
bool target_select_from(struct target *target, pid_t first)
{
	struct pid *pid;

	deselect(target);
	do {
		struct task_struct *task;

		cond_resched();
		rcu_read_lock();
		pid = find_ge_pid(first, target->ns);
		task = pid_task(pid, PIDTYPE_TGID);
		first = pid_nr_ns(pid, target->ns) + 1;
		if (task && !select_process(target, task))
			target->pid = first - 1;
		rcu_read_unlock();
	} while (pid && !target->task);
	return target->task;
}

/*
 * Whether the process still runs in the selected address space. mm_users cannot tell: a vfork
 * parent or another reader keeps it above zero after an exit or exec.
 */
bool target_is_alive(struct target *target)
{
	struct task_struct *thread, *heir = NULL;

	if (READ_ONCE(target->task->mm) == target->mm)
		return true;

	rcu_read_lock();
	for_each_thread(target->task, thread) {
		if (READ_ONCE(thread->mm) == target->mm) {
			heir = get_task_struct(thread);
			break;
		}
	}
	rcu_read_unlock();
	if (!heir)
		return false;

	put_task_struct(target->task);
	target->task = heir;
	return true;
}

/* Keeps the memory alive and the VMAs still, until target_unlock(). */
int target_lock(struct target *target)
{
	int err;

	/* Unlocking only wakes a writer: a reader that came straight back would steal the lock. */
	if (mmap_lock_is_contended(target->mm)) {
		race_count(RACE_WRITER_FIRST);
		usleep_range(50, 100);
	}
	if (!target_is_alive(target) || !mmget_not_zero(target->mm))
		return -ESTALE;
	err = mmap_read_lock_killable(target->mm);
	if (err)
		mmput(target->mm);
	return err;
}

void target_unlock(struct target *target)
{
	mmap_read_unlock(target->mm);
	mmput(target->mm);
}

struct task_struct *target_find_thread(struct target *target, pid_t tid)
{
	struct task_struct *thread;

	rcu_read_lock();
	thread = pid_task(find_pid_ns(tid, target->ns), PIDTYPE_PID);
	thread = thread && same_thread_group(thread, target->task) ? get_task_struct(thread) : NULL;
	rcu_read_unlock();
	return thread;
}

/* Stores up to @room ids, and returns how many there are. */
static unsigned int collect_threads(struct target *target, pid_t *ids, unsigned int room)
{
	struct task_struct *thread;
	unsigned int count = 0;

	rcu_read_lock();
	for_each_thread(target->task, thread) {
		if (count < room)
			ids[count] = task_pid_nr_ns(thread, target->ns);
		count++;
	}
	rcu_read_unlock();
	return count;
}

/*
 * All at once, because a thread that exits leaves no place in the list to go on from. New threads
 * join at the end, so any that do not fit were born after the count.
 */
int target_list_threads(struct target *target, pid_t only, struct thread_list *list)
{
	unsigned int room = only ? 1 : collect_threads(target, NULL, 0);

	kvfree(list->ids);
	list->count = 0;
	list->ids = kvmalloc_array(room, sizeof(*list->ids), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!list->ids)
		return -ENOMEM;
	if (only)
		list->ids[list->count++] = only;
	else
		list->count = min(room, collect_threads(target, list->ids, room));
	return 0;
}
