// SPDX-License-Identifier: GPL-2.0
#include "cmd/narrator.h"

#include "cmd/images.h"
#include "elf/x86_resolver.h"
#include "model/cause_x86.h"
#include "model/mapping.h"
#include "model/ration.h"
#include "model/syscall.h"
#include "model/tasks.h"
#include "source/process.h"
#include "source/zero_page.h"

struct narrator {
	struct sink *sink;
	uint64_t start;
	GHashTable *tasks;
	GHashTable *adopted; /* groups by pid */
	struct images *images;
	struct sites *sites;
	pid_t awaited; /* see narrator_await_entry() */
	bool told_of_rations;
};

/* One event of the probes, and whose it is. */
struct moment {
	struct narrator *narrator;
	struct task *task;
	uint64_t time;
};

struct narrator *narrator_new(struct sink *sink, enum site_lines lines, uint64_t start)
{
	struct narrator *narrator = g_new(struct narrator, 1);

	*narrator = (struct narrator){
		.sink = sink,
		.start = start,
		.tasks = tasks_new(),
		.adopted = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)group_release),
		.images = images_new(),
		.sites = sites_new(lines),
	};
	rations_begin();
	return narrator;
}

void narrator_free(struct narrator *narrator)
{
	g_hash_table_unref(narrator->tasks);
	g_hash_table_unref(narrator->adopted);
	images_free(narrator->images);
	sites_free(narrator->sites);
	g_free(narrator);
}

void narrator_adopt(struct narrator *narrator, struct space *space)
{
	g_hash_table_insert(narrator->adopted, GINT_TO_POINTER(space->process.pid),
			    group_of_space(space, 1));
}

void narrator_await_entry(struct narrator *narrator, pid_t pid)
{
	narrator->awaited = pid;
}

static void tell(const struct moment *now, enum event_type type, struct event *event)
{
	const struct group *group = now->task->group;

	/* A launched command that has not been exec'd is still vmview. */
	if (!group->execs)
		return;
	event->type = type;
	event->pid = group->pid;
	event->tid = now->task->tid;
	event->time = now->time - now->narrator->start;
	event->program = group->program;
	event->descendant = group->execs > 1;
	event->phase = group->progress.phase;
	sink_send(now->narrator->sink, event);
}

static const struct space *space_of(const struct moment *now)
{
	struct space *space = images_name(now->narrator->images, now->task->group->layout);

	while (space->notes->len) {
		g_autofree char *note = g_ptr_array_steal_index(space->notes, 0);

		tell(now, EVENT_NOTE, &(struct event){ .note = note });
	}
	return space;
}

static void phase_enter(const struct moment *now, enum phase phase, uint64_t ip)
{
	struct progress *progress = &now->task->group->progress;
	struct event event;

	if (phase <= progress->phase)
		return;
	progress->phase = phase;
	event.began.inferred = phase == PHASE_ENTRY && ip != progress->entry;
	site_name(now->narrator->sites, space_of(now), ip, &event.began.code);
	tell(now, EVENT_PHASE, &event);
}

/* A preinit_array function, or one that a library's constructor calls, would mislead the guess. */
static void phase_infer(const struct moment *now, uint64_t ip)
{
	const struct group *group = now->task->group;
	const enum phase phase = progress_at_instruction(&group->progress, ip);
	const bool awaited = group->pid == now->narrator->awaited && group->execs == 1;

	if (phase != PHASE_ENTRY || !awaited || ip == group->progress.entry)
		phase_enter(now, phase, ip);
}

static const char *syscall_of(const struct probe_fault *seen)
{
	return seen->syscall == PROBE_NO_SYSCALL ?
		       NULL :
		       syscall_name(seen->flags & PROBE_FAULT_COMPAT ? 4 : 8, seen->syscall);
}

static bool is_exec(const char *syscall)
{
	return syscall && g_str_has_prefix(syscall, "execve");
}

static const struct site *caller_of(const struct moment *now, uint64_t ip)
{
	struct task *task = now->task;

	if (!task->caller.ip)
		task->in_malloc = site_name_caller(now->narrator->sites, space_of(now), ip,
						   task->stack, &task->caller);
	return &task->caller;
}

static void fault_name_code(const struct moment *now, uint64_t ip, struct fault_event *fault)
{
	struct sites *sites = now->narrator->sites;
	struct task *task = now->task;

	fault->code = fault->caller = (struct site){ .ip = UNKNOWN };
	/* The code that called execve is not the new program's. */
	if (task->group->progress.phase == PHASE_EXECVE)
		return;
	site_name(sites, space_of(now), ip, &fault->code);
	if (fault->syscall)
		fault->caller = *caller_of(now, ip);
}

static void fault_label(struct sites *sites, const struct probe_fault *seen,
			const struct space *space, struct fault_event *fault)
{
	const enum role rough = seen->flags & PROBE_FAULT_FILE ? ROLE_FILE : ROLE_ANON;

	if (!(seen->flags & PROBE_FAULT_FOREIGN))
		label_name(sites, space, seen->address, &fault->label);
	else if (is_exec(fault->syscall))
		fault->label = (struct label){ .role = ROLE_STACK };
	else
		fault->label = (struct label){ rough, .object = "[other process]" };
	/* The kernel served it, so something is there: an mremap that has yet to return, say. */
	if (fault->label.role == ROLE_UNMAPPED && fault->cause != CAUSE_SEGV)
		fault->label.role = rough;
}

static void fault_tell(const struct moment *now, const struct probe_fault *seen,
		       const struct space *space)
{
	struct task *task = now->task;
	struct event event;
	struct fault_event *fault = &event.fault;

	cause_explain(seen, fault);
	if (task->grown && page_down(seen->address) == task->grown && fault_is_counted(fault))
		fault->cause = CAUSE_STACK_GROWTH;
	task->grown = 0;
	if (fault->cause == CAUSE_COW_COPY && seen->before_shift > PAGE_BITS &&
	    frame_is_zero_page(fault->old_frame))
		fault->cause = CAUSE_DEMAND_ZERO;
	if (fault_is_counted(fault))
		(*(fault->major ? &task->traced.major : &task->traced.minor))++;
	if (fault->mode == MODE_USER)
		phase_infer(now, seen->ip);
	fault->syscall = syscall_of(seen);
	fault_label(now->narrator->sites, seen, space, fault);
	if (!(seen->flags & PROBE_FAULT_FOREIGN))
		origins_label(task->group->layout->origins, seen->address, &fault->label);
	fault_name_code(now, seen->ip, fault);
	tell(now, EVENT_FAULT, &event);
}

static void map_tell(const struct moment *now, const struct region *region, enum map_change change)
{
	const struct space *space = space_of(now);
	const struct region *named = space_region_at(space, region->start);
	struct event event = { .map = { region->start,
					region->end,
					region->offset,
					region->flags,
					change,
					{ .role = ROLE_ANON, .object = region->path } } };

	if (named) {
		event.map.label.role = named->role;
		/* While a library loads, its constants' VMA still reaches over where its data goes.
		 */
		if (named->role == ROLE_DATA && !(region->flags & VMVIEW_VMA_WRITE))
			event.map.label.role = region_part_at(named, region->start)->role;
		if (named->role == ROLE_HEAP || named->role == ROLE_STACK)
			event.map.label.object = NULL;
		else if (named->object)
			event.map.label.object = named->object->path;
	}
	tell(now, EVENT_MAP, &event);
}

static void map_apply(const struct moment *now, const struct probe_map *seen,
		      const struct region *region)
{
	if (region->flags & VMVIEW_VMA_FILE)
		images_expect(now->narrator->images, region, seen->version);
	layout_map(now->task->group->layout, region, seen->header.time);
}

static void map_take(const struct moment *now, const struct probe_map *seen)
{
	const struct region region = mapping_region(seen);
	const bool growth = mapping_is_growth(now->task->group->layout->space, &region);

	map_apply(now, seen, &region);
	if (growth)
		now->task->grown = region.start;
	else
		map_tell(now, &region, mapping_change(seen));
}

#define held_for_each(seen, task)                                                \
	for (const struct probe_header *seen = (const void *)(task)->held->data; \
	     (const uint8_t *)seen - (task)->held->data < (task)->held->len;     \
	     seen = (const void *)((const uint8_t *)seen + seen->size))

/* The execve failed, so its faults are the old program's. */
static void held_release(struct moment now)
{
	held_for_each(seen, now.task)
	{
		now.time = seen->time;
		if (seen->type == PROBE_FAULT)
			fault_tell(&now, (const void *)seen, space_of(&now));
	}
	now.task->held->len = 0;
}

/* Until its first mapping, execve is still reading the old address space. */
static void held_tell(struct moment now, const struct space *space)
{
	held_for_each(seen, now.task)
	{
		now.time = seen->time;
		if (seen->type == PROBE_MAP) {
			struct region region = mapping_region((const void *)seen);

			space = space_of(&now);
			/* The first segment is mapped over the whole image, then trimmed. */
			region.end = space_region_at(space, region.start)->end;
			map_tell(&now, &region, MAP_CHANGE_NEW);
		} else {
			fault_tell(&now, (const void *)seen, space);
		}
	}
	now.task->held->len = 0;
}

static void exec_take(struct moment now, const struct probe_exec *exec)
{
	struct task *task = now.task;
	struct group *old = task->group;
	const struct space *old_space = space_of(&now);
	struct space *space = space_new();
	struct event event = { .exec = { .sp = exec->sp, .word_size = exec->word_size } };

	space->process = (struct process){ .pid = old->pid, .start_brk = exec->start_brk };
	g_strlcpy(space->process.comm, exec->comm, sizeof(space->process.comm));
	process_take_auxv(&space->process, exec->auxv, sizeof(exec->auxv));
	task->group = group_of_space(space, old->execs + 1);
	tasks_renumber(now.narrator->tasks, task, old->pid);
	held_for_each(seen, task)
	{
		if (seen->type == PROBE_MAP) {
			const struct region region = mapping_region((const void *)seen);

			map_apply(&now, (const void *)seen, &region);
		}
	}
	if (task->held->len)
		now.time = ((const struct probe_header *)task->held->data)->time;
	task->group->progress =
		progress_begin(images_name(now.narrator->images, task->group->layout), exec->ip);
	tell(&now, EVENT_PHASE, &(struct event){ .began.code.ip = UNKNOWN });
	event.exec.path = task_text(task, 0);
	event.exec.command = task_command(task);
	event.exec.entry = space->process.entry;
	tell(&now, EVENT_EXEC, &event);
	held_tell(now, old_space);
	group_release(old);
}

static void origins_update(const struct moment *now, const struct probe_syscall *seen,
			   const struct syscall_event *call)
{
	struct requester requester = { .tid = now->task->tid };

	if (now->task->stack->len && now->task->group->progress.phase != PHASE_EXECVE) {
		requester.name = site_word(caller_of(now, seen->ip));
		requester.is_malloc = now->task->in_malloc;
	}
	origins_follow_call(now->task->group->layout->origins, call, seen->started, requester);
}

static void call_take(const struct moment *now, const struct probe_syscall *seen)
{
	struct task *task = now->task;
	const struct progress *progress = &task->group->progress;
	const bool execed = progress->phase == PHASE_EXECVE;
	struct event event;
	struct syscall_event *call = &event.syscall;
	struct region moved;

	held_release(*now);
	task_read_call(task, seen, call);
	call->code = (struct site){ .ip = UNKNOWN };
	if (!execed) {
		phase_infer(now, seen->ip);
		phase_enter(now, progress_before_call(progress, call), seen->ip);
		site_name(now->narrator->sites, space_of(now), seen->ip, &call->code);
	}
	origins_update(now, seen, call);
	if (mapping_follow_call(task->group->layout, call, seen->started, &moved))
		map_tell(now, &moved, MAP_CHANGE_MOVE);
	tell(now, EVENT_SYSCALL, &event);
	phase_enter(now, progress_after_call(progress, call),
		    execed ? progress->first_ip : seen->ip);
	memset(task->has_text, 0, sizeof(task->has_text));
	task->stack->len = 0;
	task->caller.ip = 0;
}

static void task_take(struct narrator *narrator, const struct probe_task *seen)
{
	struct task *parent = tasks_find(narrator->tasks, (pid_t)seen->parent);
	const struct moment now = { narrator, parent, seen->header.time };
	struct group *adopted = g_hash_table_lookup(narrator->adopted, GINT_TO_POINTER(seen->pid));
	const pid_t tid = (pid_t)seen->header.tid;

	tasks_add(narrator->tasks, tid, group_of_task(seen, parent, adopted));
	if (parent)
		tell(&now, EVENT_FORK,
		     &(struct event){ .fork = { (pid_t)seen->pid, tid, seen->shares_memory } });
}

static void exit_take(const struct moment *now, const struct probe_exit *seen)
{
	struct event event;

	held_release(*now);
	event.exit = (struct exit_event){
		.status = seen->status,
		.before = { seen->first.minor, seen->first.major },
		.kernel = { seen->last.minor - seen->first.minor,
			    seen->last.major - seen->first.major },
		.traced = now->task->traced,
	};
	tell(now, EVENT_EXIT, &event);
	g_hash_table_remove(now->narrator->tasks, GINT_TO_POINTER(now->task->tid));
}

static void milestone_take(const struct moment *now, const struct probe_milestone *seen)
{
	static const enum phase phases[PROBE_MILESTONES] = {
		[PROBE_AT_ENTRY] = PHASE_ENTRY,
		[PROBE_AT_START_MAIN] = PHASE_CONSTRUCTORS,
		[PROBE_AT_MAIN] = PHASE_MAIN,
		[PROBE_AT_EXIT] = PHASE_EXIT,
	};

	phase_enter(now, phases[seen->kind], seen->ip);
}

static void bind_take(const struct moment *now, const struct probe_bind *seen)
{
	const struct space *space = space_of(now);
	struct event event;

	if (!x86_resolver_explain(space, seen, &event.bind))
		event.bind = (struct bind_event){ .slot = UNKNOWN, .before = UNKNOWN };
	site_name(now->narrator->sites, space, seen->value, &event.bind.after);
	site_name(now->narrator->sites, space, seen->return_address - 1, &event.bind.caller);
	tell(now, EVENT_BIND, &event);
}

/* A process that is forked, or borrows its parent's memory, starts on a stack that is not its own.
 */
static void birth_take(const struct task *task, const struct probe_birth *seen)
{
	if (task->tid != task->group->pid)
		origins_follow_thread(task->group->layout->origins, task->tid, seen->sp);
}

/* An execve starts with a fault, on the page that takes its arguments. */
static bool is_held(const struct task *task, const struct probe_header *seen)
{
	if (seen->type == PROBE_FAULT)
		return is_exec(syscall_of((const void *)seen));
	return seen->type == PROBE_MAP && task->held->len;
}

static void images_tidy(struct narrator *narrator)
{
	g_autoptr(GHashTable) layouts = g_hash_table_new(NULL, NULL);
	GHashTableIter iter;
	void *value;

	g_hash_table_iter_init(&iter, narrator->tasks);
	while (g_hash_table_iter_next(&iter, NULL, &value))
		g_hash_table_add(layouts, ((struct task *)value)->group->layout);
	g_hash_table_iter_init(&iter, narrator->adopted);
	while (g_hash_table_iter_next(&iter, NULL, &value))
		g_hash_table_add(layouts, ((struct group *)value)->layout);
	images_sweep(narrator->images, layouts, narrator->sites);
}

static void rations_tell(const struct moment *now)
{
	static const char note[] = "The trace met more than " G_STRINGIFY(
		RATION_MIB) "M of distinct paths or names. "
			    "New ones after that are unknown, or end in '?'.";

	now->narrator->told_of_rations = true;
	tell(now, EVENT_NOTE, &(struct event){ .note = note });
}

void narrator_take(struct narrator *narrator, const struct probe_header *seen)
{
	const struct moment now = { narrator, tasks_find(narrator->tasks, (pid_t)seen->tid),
				    seen->time };
	const void *body = seen;

	if (images_are_crowded(narrator->images))
		images_tidy(narrator);
	if (seen->type == PROBE_TASK) {
		task_take(narrator, body);
		return;
	}
	/* Its birth was dropped, which the summary reports. */
	if (!now.task)
		return;
	if (rations_ran_out() && !narrator->told_of_rations)
		rations_tell(&now);
	if (is_held(now.task, seen)) {
		g_byte_array_append(now.task->held, body, seen->size);
		return;
	}
	switch (seen->type) {
	case PROBE_FAULT:
		fault_tell(&now, body, space_of(&now));
		break;
	case PROBE_SYSCALL:
		call_take(&now, body);
		break;
	case PROBE_TEXT:
		task_take_text(now.task, body);
		break;
	case PROBE_STACK:
		g_byte_array_append(g_byte_array_set_size(now.task->stack, 0),
				    (const uint8_t *)(seen + 1), seen->size - sizeof(*seen));
		break;
	case PROBE_MAP:
		map_take(&now, body);
		break;
	case PROBE_EXEC:
		exec_take(now, body);
		break;
	case PROBE_MILESTONE:
		milestone_take(&now, body);
		break;
	case PROBE_BIND:
		bind_take(&now, body);
		break;
	case PROBE_BIRTH:
		birth_take(now.task, body);
		break;
	default:
		exit_take(&now, body);
		break;
	}
}
