// SPDX-License-Identifier: GPL-2.0
#include "model/tasks.h"

struct group *group_new(const struct group *model)
{
	return (struct group *)g_rc_box_dup(sizeof(*model), model);
}

struct group *group_share(struct group *group)
{
	return g_rc_box_acquire(group);
}

static void group_clear(void *data)
{
	layout_release(((struct group *)data)->layout);
}

void group_release(struct group *group)
{
	g_rc_box_release_full(group, group_clear);
}

static void task_free(void *data)
{
	struct task *task = data;

	group_release(task->group);
	g_byte_array_unref(task->held);
	g_byte_array_unref(task->stack);
	for (int slot = 0; slot < SYSCALL_TEXTS; slot++)
		g_string_free(task->texts[slot], true);
	g_free(task);
}

GHashTable *tasks_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, task_free);
}

struct task *tasks_add(GHashTable *tasks, pid_t tid, struct group *group)
{
	struct task *task = g_new0(struct task, 1);

	task->tid = tid;
	task->group = group;
	task->held = g_byte_array_new();
	task->stack = g_byte_array_new();
	for (int slot = 0; slot < SYSCALL_TEXTS; slot++)
		task->texts[slot] = g_string_new(NULL);
	g_hash_table_insert(tasks, GINT_TO_POINTER(tid), task);
	return task;
}

void tasks_renumber(GHashTable *tasks, struct task *task, pid_t tid)
{
	g_hash_table_steal(tasks, GINT_TO_POINTER(task->tid));
	task->tid = tid;
	g_hash_table_insert(tasks, GINT_TO_POINTER(tid), task);
}
