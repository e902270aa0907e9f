// SPDX-License-Identifier: GPL-2.0
#include "model/tasks.h"

#include "model/ration.h"
#include "model/syscall.h"

/* Takes over the model's reference to its layout. */
static struct group *group_new(const struct group *model)
{
	return (struct group *)g_rc_box_dup(sizeof(*model), model);
}

static struct group *group_share(struct group *group)
{
	return g_rc_box_acquire(group);
}

struct group *group_of_space(struct space *space, unsigned int execs)
{
	return group_new(
		&(struct group){ .pid = space->process.pid,
				 .program = ration_name(space->process.comm) ?: intern("?"),
				 .execs = execs,
				 .layout = layout_new(space) });
}

struct group *group_of_task(const struct probe_task *seen, const struct task *parent,
			    struct group *adopted)
{
	struct group model;

	if (!parent) {
		struct space *space;

		if (adopted && !seen->parent)
			return group_share(adopted);
		space = space_new();
		space->process.pid = (pid_t)seen->pid;
		g_strlcpy(space->process.comm, seen->comm, sizeof(space->process.comm));
		return group_of_space(space, seen->parent != 0);
	}
	if (parent->group->pid == (pid_t)seen->pid)
		return group_share(parent->group);
	model = *parent->group;
	model.pid = (pid_t)seen->pid;
	model.layout = seen->shares_memory ? layout_share(model.layout) : layout_copy(model.layout);
	if (!seen->shares_memory)
		model.layout->space->process.pid = model.pid;
	return group_new(&model);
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

const char *task_text(const struct task *task, int slot)
{
	return task->has_text[slot] ? task->texts[slot]->str : NULL;
}

void task_take_text(struct task *task, const struct probe_text *seen)
{
	g_string_append_len(g_string_truncate(task->texts[seen->slot], 0), seen->text,
			    seen->length);
	task->has_text[seen->slot] = true;
}

const char *task_command(struct task *task)
{
	static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "+,-./:=@_%";
	GString *text = task->texts[1];
	g_autoptr(GString) line = g_string_new(NULL);

	for (const char *word = text->str; word < text->str + text->len; word += strlen(word) + 1) {
		g_autofree char *quoted =
			*word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);

		g_string_append_printf(line, "%s%s", line->len ? " " : "", quoted);
	}
	if (text->len && text->str[text->len - 1])
		g_string_append(line, "...");
	g_string_assign(text, line->str);
	return task_text(task, 1);
}

void task_read_call(const struct task *task, const struct probe_syscall *seen,
		    struct syscall_event *call)
{
	call->compat = seen->flags & PROBE_SYSCALL_COMPAT;
	call->entered = seen->flags & PROBE_SYSCALL_ENTERED;
	call->returned = seen->flags & PROBE_SYSCALL_RETURNED;
	call->name = syscall_name(call->compat ? 4 : 8, (uint64_t)(int64_t)seen->number);
	for (int i = 0; i < SYSCALL_ARGS; i++)
		call->args[i] = call->entered ?
					seen->args[i] & (call->compat ? UINT32_MAX : UINT64_MAX) :
					0;
	for (int slot = 0; slot < SYSCALL_TEXTS; slot++)
		call->texts[slot] = task_text(task, slot);
	call->result = call->returned ? seen->result : 0;
	call->ns = call->entered && call->returned ? seen->header.time - seen->started : UNKNOWN;
}
