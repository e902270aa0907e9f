// SPDX-License-Identifier: GPL-2.0
/* Which tasks are followed, and the steps of their lives. */
#include "probes.h"

#include <linux/errno.h>

char LICENSE[] SEC("license") = "GPL";

struct probe_control control;

static __always_inline __u32 task_id(const struct task_struct *task)
{
	const struct pid *pid = BPF_CORE_READ(task, thread_pid);
	const void *numbers = &pid->numbers[0].nr;
	__u32 id;

	bpf_probe_read_kernel(&id, sizeof(id),
			      numbers + (__u64)control.pid_level * bpf_core_type_size(struct upid));
	return id;
}

/* Returns 0 or an error. task_seed() and task_fork() can both come upon a new task. */
static __always_inline long table_add(__u64 key, const struct followed *followed)
{
	struct seat *seat = seat_of(key);
	__u64 claimant;

	if (!seat)
		return -ENOENT;
	claimant = __sync_val_compare_and_swap(&seat->claimant, 0, key);
	if (claimant)
		return claimant == key ? -EEXIST :
					 bpf_map_update_elem(&tasks, &key, followed, BPF_NOEXIST);
	seat->followed = *followed;
	__sync_lock_test_and_set(&seat->task, key);
	return 0;
}

/* The event goes first, since a running task may report as soon as it is in the table. */
static __always_inline bool task_follow(const struct task_struct *task, struct followed *followed,
					struct probe_task *event)
{
	long error;

	if (followed_find(task))
		return false;
	followed->tid = task_id(task);
	followed->pid = event->pid = task_id(BPF_CORE_READ(task, group_leader));
	bpf_probe_read_kernel(event->comm, sizeof(event->comm), task->comm);
	event_send(&event->header, PROBE_TASK, followed->tid, sizeof(*event));
	__sync_fetch_and_add(&control.tasks, 1);
	error = table_add((__u64)task, followed);
	if (error)
		__sync_fetch_and_add(&control.tasks, -1);
	if (error && error != -EEXIST)
		__sync_fetch_and_add(&control.unfollowed, 1);
	return !error;
}

static __always_inline void task_forget(const struct task_struct *task)
{
	const __u64 key = (__u64)task;
	struct seat *seat = seat_of(key);

	if (seat && __sync_val_compare_and_swap(&seat->task, key, 0) == key) {
		seat->claimant = 0;
		__sync_fetch_and_add(&control.tasks, -1);
	}
	if (!bpf_map_delete_elem(&tasks, &key))
		__sync_fetch_and_add(&control.tasks, -1);
}

/* Runs in the tracer, once for each task of its pid namespace. */
SEC("iter/task")
int task_seed(const struct bpf_iter__task *iterator)
{
	const struct task_struct *tracer = bpf_get_current_task_btf();
	const struct task_struct *task = iterator->task;
	struct followed followed = { .unsynced = true, .dormant = control.wait_for_exec };
	struct probe_task event = {};

	if (!control.levels) {
		control.pid_level = BPF_CORE_READ(tracer, thread_pid, level);
		control.root = (__u64)BPF_CORE_READ(tracer, fs, root.dentry);
		pgtable_locate((__u64)BPF_CORE_READ(tracer, mm, pgd));
	}
	if (!task || task_id(BPF_CORE_READ(task, group_leader)) != control.target ||
	    (task->flags & PF_EXITING))
		return 0;
	if (!task_follow(task, &followed, &event))
		return 0;
	/* It may have passed task_exit() meanwhile, and its address will be reused. */
	if (*(const volatile unsigned int *)&task->flags & PF_EXITING)
		task_forget(task);
	return 0;
}

/* Unlike the fork tracepoint, this sees io_uring's workers too. */
SEC("kprobe/wake_up_new_task")
int task_fork(const struct pt_regs *regs)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	const struct task_struct *child = (const void *)ARGUMENT_1(regs);
	const struct followed *parent = followed_awake(task);
	struct followed followed = { .newborn = true };
	struct probe_task event = {};

	if (!parent)
		return 0;
	event.parent = parent->tid;
	event.shares_memory = KERNEL_FIELD(child, mm) == current_mm();
	task_follow(child, &followed, &event);
	return 0;
}

static __always_inline void arguments_send(struct probe_text *text, const struct mm_struct *mm,
					   __u32 tid)
{
	const __u64 start = KERNEL_FIELD(mm, arg_start);
	__u64 length = KERNEL_FIELD(mm, arg_end) - start;

	if (length > sizeof(text->text))
		length = sizeof(text->text);
	if (!bpf_probe_read_user(text->text, length, (const void *)start))
		text_send(text, tid, 1, length);
}

SEC("tracepoint/sched/sched_process_exec")
int task_exec(const struct trace_event_raw_sched_process_exec *record)
{
	const char *path = (const char *)record + (__u16)record->__data_loc_filename;
	struct task_struct *task = bpf_get_current_task_btf();
	struct followed *followed = followed_awake(task);
	const struct pt_regs *regs = user_regs(task);
	union scratch *scratch = scratch_get();
	const struct mm_struct *mm = current_mm();
	struct probe_exec *event;

	if (!followed || !scratch)
		return 0;
	followed_settle(task, followed);
	text_send(&scratch->text, followed->tid, 0,
		  bpf_probe_read_kernel_str(scratch->text.text, sizeof(scratch->text.text), path));
	arguments_send(&scratch->text, mm, followed->tid);
	event = &scratch->exec;
	event->ip = regs->ip;
	event->sp = regs->sp;
	event->word_size = regs->cs == USER32_CS ? 4 : 8;
	event->start_brk = KERNEL_FIELD(mm, start_brk);
	bpf_probe_read_kernel(event->auxv, sizeof(event->auxv), mm->saved_auxv);
	bpf_probe_read_kernel(event->comm, sizeof(event->comm), task->comm);
	event_send(&event->header, PROBE_EXEC, followed->tid, sizeof(*event));
	followed->tid = followed->pid;
	/* Its strings went with the old address space. */
	if (followed->call.flags)
		followed->call.flags |= PROBE_SYSCALL_RETURNED;
	return 0;
}

/* Just after exit_mm(), which can still fault. The exit tracepoint has moved before that. */
SEC("kprobe/exit_files")
int task_exit(const struct pt_regs *regs)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct followed *followed = followed_find(task);
	struct probe_exit event = {};

	if (!followed || !(task->flags & PF_EXITING))
		return 0;
	followed_settle(task, followed);
	if (followed->call.flags)
		event_send(&followed->call.header, PROBE_SYSCALL, followed->tid,
			   sizeof(followed->call));
	event.first = followed->first;
	event.last = (struct probe_counts){ task->min_flt, task->maj_flt };
	event.status = task->exit_code;
	event_send(&event.header, PROBE_EXIT, followed->tid, sizeof(event));
	task_forget(task);
	return 0;
}

/* On hardware breakpoints. Before exit, the task stops at each so that the next can be set. */
SEC("perf_event")
int task_milestone(const void *sample)
{
	struct task_struct *task = bpf_get_current_task_btf();
	const struct followed *followed = followed_awake(task);
	const struct pt_regs *regs = user_regs(task);
	struct probe_milestone event = { .ip = regs->ip, .kind = PROBE_MILESTONES };
	struct probe_bind bind = {};

#pragma unroll
	for (__u32 kind = 0; kind < PROBE_MILESTONES; kind++)
		if (control.milestones[kind] == event.ip)
			event.kind = kind;
	if (event.kind < PROBE_AT_EXIT)
		bpf_send_signal_thread(PROBE_HOLD_SIGNAL);
	if (!followed)
		return 0;
	if (event.kind < PROBE_MILESTONES) {
		event_send(&event.header, PROBE_MILESTONE, followed->tid, sizeof(event));
		return 0;
	}
	resolver_read(regs, &bind);
	event_send(&bind.header, PROBE_BIND, followed->tid, sizeof(bind));
	return 0;
}
