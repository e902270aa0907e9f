// SPDX-License-Identifier: GPL-2.0
#include "source/threads.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "model/x86_registers.h"
#include "source/module.h"
#include "source/process.h"
#include "source/thread_file.h"
#include "source/x86_stop.h"

/* Of one stack. What lies further up is read when the walk gets there. */
#define COPY_MAX GIB
#define COPY_STEP (16 * PAGE_BYTES)

struct copying {
	struct target *target;
	const struct space *space;
};

static GPtrArray *threads_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)thread_free);
}

/* The stack that a thread is on, from the red zone up. */
static struct range stack_extent(const struct space *space, const struct thread *thread)
{
	const uint64_t sp = thread->registers.sp, pointer = x86_thread_pointer(thread);
	const uint64_t start = (sp - MIN(sp, VMVIEW_RED_ZONE)) & ~UINT64_C(7);

	/* After an overflow the pointer is below the stack, in a hole or a guard. */
	for (unsigned int i = space_region_index(space, sp); i < space->regions->len; i++) {
		const struct region *region = space_region(space, i);
		uint64_t end = start + VMVIEW_STACK_MAX;

		if (region->start >= end || (region->flags & VMVIEW_VMA_DEVICE))
			break;
		if (!(region->flags & VMVIEW_VMA_READ))
			continue;
		/* A thread's control block lies above its stack. Other stacks show no end. */
		if (pointer > sp && pointer < region->end)
			end = pointer;
		else if (region->flags & VMVIEW_VMA_GROWSDOWN ||
			 !g_strcmp0(region->path, "[stack]"))
			end = region->end;
		return (struct range){ start, MIN(MIN(end, region->end), start + COPY_MAX) };
	}
	return (struct range){ 0, 0 };
}

static void copy_range(struct target *target, struct thread *thread, struct range range)
{
	static uint8_t buffer[COPY_STEP];

	while (range.start < range.end) {
		const size_t wanted = MIN(sizeof(buffer), range.end - range.start);
		const size_t size = target_read(target, range.start, buffer, wanted);

		thread_add_stack(thread, range.start, buffer, size);
		range.start += size;
		if (size < wanted)
			range.start = page_down(range.start) + PAGE_BYTES;
	}
}

static void copy_stack(struct thread *thread, void *context)
{
	const struct copying *copying = context;

	copy_range(copying->target, thread, stack_extent(copying->space, thread));
	/* Its stack is newer than the space, so it will be read only once the thread runs again. */
	if (!thread->stack->len && !space_region_at(copying->space, thread->registers.sp) &&
	    thread->capture == CAPTURE_STOPPED)
		thread->flags |= VMVIEW_THREAD_UNSTABLE;
}

static struct thread *thread_from_record(const struct vmview_thread *record)
{
	struct thread *thread = thread_new((pid_t)record->tid);

	g_strlcpy(thread->comm, record->comm, sizeof(thread->comm));
	thread->state = (char)record->state;
	thread->cpu = record->cpu;
	thread->flags = record->flags;
	thread->switches = record->switches;
	thread->capture = CAPTURE_MODULE;
	thread->registers = record->registers;
	if (thread->flags & VMVIEW_THREAD_32BIT)
		thread->registers.sp = (uint32_t)thread->registers.sp;
	return thread;
}

static void take_record(const struct vmview_header *record, void *context)
{
	GPtrArray *threads = context;
	struct thread *thread = threads->len ? g_ptr_array_index(threads, threads->len - 1) : NULL;

	if (record->type == VMVIEW_RECORD_THREAD) {
		g_ptr_array_add(threads, thread_from_record((const struct vmview_thread *)record));
	} else if (thread && record->type == VMVIEW_RECORD_CHAIN) {
		const struct vmview_chain *chain = (const struct vmview_chain *)record;

		g_array_append_vals(thread->chain, chain->links, chain->count);
		thread->kernel = g_ptr_array_new();
	} else if (thread && record->type == VMVIEW_RECORD_STACK_BYTES) {
		const struct vmview_stack_bytes *bytes = (const struct vmview_stack_bytes *)record;

		thread_add_stack(thread, bytes->start, bytes->bytes, bytes->end - bytes->start);
	} else if (thread && thread->kernel && record->type == VMVIEW_RECORD_KERNEL_FRAME) {
		const struct vmview_kernel_frame *frame =
			(const struct vmview_kernel_frame *)record;

		g_ptr_array_add(thread->kernel, (void *)intern(frame->symbol));
	}
}

static GPtrArray *from_module(struct target *target, enum vmview_query query, pid_t tid,
			      GError **error)
{
	g_autoptr(GPtrArray) threads = threads_new();

	if (!module_select(target, VMVIEW_SEEK_THREAD, (uint64_t)tid, error) ||
	    !module_query(target, query, take_record, threads, error))
		return NULL;
	return g_steal_pointer(&threads);
}

static bool has_stayed(struct target *target, const struct thread *before)
{
	g_autoptr(GPtrArray) threads =
		from_module(target, VMVIEW_QUERY_REGISTERS, before->tid, NULL);
	const struct thread *now = threads && threads->len ? g_ptr_array_index(threads, 0) : NULL;

	return now && now->switches == before->switches &&
	       !((now->flags | before->flags) & (VMVIEW_THREAD_ON_CPU | VMVIEW_THREAD_UNSTABLE));
}

/* The module's copy is bounded, so the top of a deep stack is read afterwards. */
static void complete_capture(struct target *target, const struct space *space,
			     struct thread *thread)
{
	struct range rest = stack_extent(space, thread);

	if (thread->state == 't')
		x86_stop_read_held(thread);
	if (rest.end - rest.start <= VMVIEW_STACK_MAX)
		return;
	rest.start = MAX(rest.start, thread_stack_end(thread));
	copy_range(target, thread, rest);
	if (!has_stayed(target, thread))
		thread->flags |= VMVIEW_THREAD_UNSTABLE;
}

/* "NUMBER six ARGUMENTS SP IP", or "-1 SP IP" outside a system call, or "running". */
static void read_position(int tasks, struct thread *thread)
{
	g_autofree char *text = thread_file_read(tasks, thread->tid, "syscall");
	struct vmview_registers *registers = &thread->registers;
	char *rest = text;

	if (!text || !strchr(text, ' '))
		return;
	thread->capture = CAPTURE_PROCFS;
	registers->orig_ax = (uint64_t)strtoll(rest, &rest, 10);
	for (unsigned int i = 0; *text != '-' && i < X86_SYSCALL_ARGS; i++)
		x86_syscall_set_argument(thread, i, strtoull(rest, &rest, 16));
	registers->sp = strtoull(rest, &rest, 16);
	registers->ip = strtoull(rest, &rest, 16);
}

/* Lines of "[<0>] name+0xoffset/0xsize". Only root may read them. */
static void read_kernel_stack(int tasks, struct thread *thread)
{
	g_autofree char *text = thread_file_read(tasks, thread->tid, "stack");
	char *rest = text;

	if (!text || thread->state == 'R')
		return;
	thread->kernel = g_ptr_array_new();
	for (const char *line; (line = strsep(&rest, "\n"));)
		if (strchr(line, ' '))
			g_ptr_array_add(thread->kernel, (void *)intern(strchr(line, ' ') + 1));
}

static GPtrArray *none_found(const struct target *target, pid_t only, GError **error)
{
	if (only)
		fail(error, ESRCH, "process %d has no live thread %d", target->process.pid, only);
	else
		process_fail(&target->process, ESTALE, error);
	return NULL;
}

static GPtrArray *from_procfs(const struct target *target, int tasks, pid_t only, GError **error)
{
	g_autoptr(GArray) ids = proc_list(tasks, ".");
	g_autoptr(GPtrArray) threads = threads_new();

	array_for_each(const pid_t, tid, ids) {
		AUTO(thread) thread = !only || *tid == only ? thread_new(*tid) : NULL;

		if (!thread || !thread_file_stat(tasks, thread))
			continue;
		if (target->process.word_size == 4)
			thread->flags = VMVIEW_THREAD_32BIT | VMVIEW_THREAD_32BIT_SYSCALL;
		read_position(tasks, thread);
		g_ptr_array_add(threads, g_steal_pointer(&thread));
	}
	return threads->len ? g_steal_pointer(&threads) : none_found(target, only, error);
}

static int tasks_open(const struct target *target)
{
	return openat(target->proc, "task", O_PATH | O_DIRECTORY | O_CLOEXEC);
}

GPtrArray *threads_list(struct target *target, GError **error)
{
	GPtrArray *threads;
	int tasks;

	if (target->source == &module_source)
		return from_module(target, VMVIEW_QUERY_REGISTERS, 0, error);
	tasks = tasks_open(target);
	threads = from_procfs(target, tasks, 0, error);
	close(tasks);
	return threads;
}

static GPtrArray *capture_by_ptrace(struct copying *copying, pid_t tid, GError **error)
{
	const int tasks = tasks_open(copying->target);
	GPtrArray *threads = from_procfs(copying->target, tasks, tid, error);

	for (unsigned int i = 0; threads && !geteuid() && i < threads->len; i++)
		read_kernel_stack(tasks, g_ptr_array_index(threads, i));
	if (threads)
		x86_stop_visit(tasks, threads, copy_stack, copying);
	close(tasks);
	return threads;
}

GPtrArray *threads_capture(struct target *target, const struct space *space, pid_t tid,
			   GError **error)
{
	g_autoptr(GPtrArray) threads = NULL;

	if (target->source != &module_source)
		return capture_by_ptrace(&(struct copying){ target, space }, tid, error);
	threads = from_module(target, VMVIEW_QUERY_STACKS, tid, error);
	if (threads && !threads->len)
		return none_found(target, tid, error);
	for (unsigned int i = 0; threads && i < threads->len; i++)
		complete_capture(target, space, g_ptr_array_index(threads, i));
	return g_steal_pointer(&threads);
}
