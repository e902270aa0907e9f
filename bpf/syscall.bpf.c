// SPDX-License-Identifier: GPL-2.0
/* System calls: one event for each, when it ends. */
#include "probes.h"

static __always_inline __u32 compat_flag(const struct task_struct *task)
{
	return in_compat_syscall(task) ? PROBE_SYSCALL_COMPAT : 0;
}

SEC("tracepoint/raw_syscalls/sys_enter")
int syscall_enter(const struct trace_event_raw_sys_enter *entry)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct followed *followed = followed_find(task);
	struct probe_syscall *call;

	if (!followed || (followed->dormant && !is_exec_syscall(entry->id)))
		return 0;
	followed->dormant = false;
	followed_settle(task, followed);
	followed->stack_sent = false;
	call = &followed->call;
	call->number = entry->id;
	call->flags = PROBE_SYSCALL_ENTERED | compat_flag(task);
	call->ip = user_regs(task)->ip;
	call->args[0] = entry->args[0];
	call->args[1] = entry->args[1];
	call->args[2] = entry->args[2];
	call->args[3] = entry->args[3];
	call->args[4] = entry->args[4];
	call->args[5] = entry->args[5];
	call->started = bpf_ktime_get_ns();
	return 0;
}

__noinline int string_send(__u32 tid, __u32 slot, __u64 address)
{
	union scratch *scratch = scratch_get();

	if (scratch)
		text_send(&scratch->text, tid, slot,
			  bpf_probe_read_user_str(scratch->text.text, sizeof(scratch->text.text),
						  (const void *)address));
	return 0;
}

__noinline int stack_send(__u32 tid, __u64 sp)
{
	union scratch *scratch = scratch_get();
	__u64 size = PROBE_STACK_SIZE;

	if (!scratch)
		return 0;
	/* The page that holds the stack pointer is in RAM; the next may not be. */
	if (bpf_probe_read_user(scratch->stack.bytes, size, (const void *)sp)) {
		size = -sp % PROBE_STACK_SIZE;
		if (bpf_probe_read_user(scratch->stack.bytes, size, (const void *)sp))
			return 0;
	}
	event_send(&scratch->stack.header, PROBE_STACK, tid, sizeof(struct probe_header) + size);
	return 0;
}

/* At the end of the call, because only by then has the kernel brought their pages in. */
static __always_inline void details_send(const struct followed *followed, struct task_struct *task)
{
	const struct probe_syscall *call = &followed->call;
	const __u32 number = call->number;
	__u32 wanted, slot = 0;

	if (number >= PROBE_SYSCALL_NUMBERS)
		return;
	wanted = control.string_args[call->flags & PROBE_SYSCALL_COMPAT][number];
	if (!wanted)
		return;
#pragma unroll
	for (int i = 0; i < 4; i++)
		if (wanted & 1 << i)
			string_send(followed->tid, slot++, call->args[i]);
	if ((wanted & PROBE_WANT_VMA_NAME) && call->args[0] == PR_SET_VMA)
		string_send(followed->tid, 0, call->args[4]);
	if ((wanted & PROBE_WANT_STACK) && !followed->stack_sent)
		stack_send(followed->tid, user_regs(task)->sp);
}

SEC("tracepoint/raw_syscalls/sys_exit")
int syscall_exit(const struct trace_event_raw_sys_exit *exit)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct followed *followed = followed_awake(task);
	struct probe_syscall *call;

	if (!followed)
		return 0;
	followed_settle(task, followed);
	call = &followed->call;
	if (followed->newborn) {
		struct probe_birth birth = { .sp = user_regs(task)->sp };

		followed->newborn = false;
		event_send(&birth.header, PROBE_BIRTH, followed->tid, sizeof(birth));
		if (!call->flags)
			return 0;
	}
	if (!call->flags) {
		call->number = exit->id;
		call->flags = compat_flag(task);
		call->ip = user_regs(task)->ip;
	} else if (!(call->flags & PROBE_SYSCALL_RETURNED)) {
		details_send(followed, task);
	}
	call->result = exit->ret;
	call->flags |= PROBE_SYSCALL_RETURNED;
	event_send(&call->header, PROBE_SYSCALL, followed->tid, sizeof(*call));
	call->flags = 0;
	return 0;
}
