// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "arch_x86.h"
#include "pgtable.h"
#include "query.h"
#include "race.h"

#define BATCH_SIZE (32 * 1024)

void query_init(struct query *query)
{
	target_init(&query->target);
	query->stack_depth = STACK_BYTES;
	query_reset(query);
}

void query_destroy(struct query *query)
{
	kvfree(query->threads.ids);
	batch_free(&query->batch);
	target_destroy(&query->target);
}

void query_reset(struct query *query)
{
	query->kind = 0;
	query->start = 0;
	query->end = TASK_SIZE_MAX;
	query->tid = 0;
}

int query_start(struct query *query, u64 kind)
{
	size_t size = BATCH_SIZE;
	int err;

	query->kind = 0;
	if (!query->target.task || kind < VMVIEW_QUERY_PROCESS || kind > VMVIEW_QUERY_LAYOUT)
		return -EINVAL;
	if (kind == VMVIEW_QUERY_STACKS)
		size = max(size, stack_room_needed(query->stack_depth));
	err = batch_reserve(&query->batch, size);
	if (!err && (kind == VMVIEW_QUERY_REGISTERS || kind == VMVIEW_QUERY_STACKS))
		err = target_list_threads(&query->target, query->tid, &query->threads);
	if (err)
		return err;

	query->kind = kind;
	query->complete = false;
	query->next_thread = 0;
	walk_start(&query->walk, kind, query->start, query->end);
	return 0;
}

static void report_process(struct target *target, struct batch *batch)
{
	struct vmview_process *record = batch_tail(batch);
	struct mm_struct *mm = target->mm;

	*record = (struct vmview_process){
		.pid = target->pid,
		.start_code = mm->start_code,
		.end_code = mm->end_code,
		.start_data = mm->start_data,
		.end_data = mm->end_data,
		.start_brk = mm->start_brk,
		.brk = mm->brk,
		.start_stack = mm->start_stack,
		.table_bytes = mm_pgtables_bytes(mm),
	};
	arch_describe_process(mm, record);

	/* A task's leader outlives it, so it is safe to follow while the task is still hashed. */
	rcu_read_lock();
	get_task_comm(record->comm,
		      pid_alive(target->task) ? target->task->group_leader : target->task);
	rcu_read_unlock();
	batch_commit(batch, VMVIEW_RECORD_PROCESS, sizeof(*record));
}

/* Returns true once there are no more. */
static bool report_next_thread(struct query *query, enum stack_depth depth)
{
	struct task_struct *thread;

	if (query->next_thread == query->threads.count)
		return true;
	thread = target_find_thread(&query->target, query->threads.ids[query->next_thread++]);
	if (thread) {
		stack_capture(&query->target, thread, depth, &query->batch);
		put_task_struct(thread);
	}
	/* If the last has gone, one more round tells whether the whole process has. */
	return query->next_thread == query->threads.count && !batch_is_empty(&query->batch);
}

/* The answers that need no mmap_lock, and so come even from a process that is stuck on it. */
static int fill_unlocked(struct query *query)
{
	if (!target_is_alive(&query->target))
		return -ESTALE;

	if (query->kind == VMVIEW_QUERY_PROCESS) {
		report_process(&query->target, &query->batch);
		query->complete = true;
	} else {
		query->complete = report_next_thread(query, STACK_REGISTERS);
	}
	return 0;
}

static int fill_locked(struct query *query)
{
	struct target *target = &query->target;
	struct batch *batch = &query->batch;
	int err = target_lock(target);

	if (err)
		return err;
	race_sleep();

	if (query->kind == VMVIEW_QUERY_TRANSLATE) {
		err = pgtable_translate(target->mm, query->start, batch_tail(batch));
		if (!err)
			batch_commit(batch, VMVIEW_RECORD_TRANSLATION,
				     sizeof(struct vmview_translation));
		query->complete = !err;
	} else if (query->kind == VMVIEW_QUERY_STACKS) {
		query->complete = report_next_thread(query, query->stack_depth);
	} else {
		query->complete = walk_continue(&query->walk, target->mm, batch);
	}
	target_unlock(target);
	return err;
}

int query_fetch(struct query *query)
{
	if (!query->kind)
		return -EINVAL;

	while (batch_is_empty(&query->batch)) {
		int err;

		if (query->complete)
			return 0;
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
		race_sleep();

		batch_clear(&query->batch);
		if (query->kind == VMVIEW_QUERY_PROCESS || query->kind == VMVIEW_QUERY_REGISTERS)
			err = fill_unlocked(query);
		else
			err = fill_locked(query);
		if (err)
			return err;
	}
	return 1;
}
