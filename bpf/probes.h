/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the families of probes share.
 *
 * While a program is preempted, the kernel skips it for every other task on that CPU.
 * fentry and fexit programs can be preempted, and since Linux 7.0 so can those on raw
 * tracepoints. Kprobes and perf's tracepoints cannot, so everything that must be seen
 * hangs on one of those, or runs with interrupts off. They never nest either, which
 * makes one scratch buffer for each CPU enough.
 */
#ifndef BPF_PROBES_H
#define BPF_PROBES_H

#include "x86.h"

#include <vmview/events.h>

#define MAX_TASKS 32768
#define SEAT_BITS 6
#define GOLDEN_RATIO 0x9e3779b1
#define INLINE_EVENT_MAX 128

/* Only the task itself touches this, once it runs. */
struct followed {
	struct probe_fault fault; /* in progress, if `faulting` */
	struct probe_syscall call; /* in progress, if its flags are not 0 */
	struct probe_counts first; /* the kernel's counters when tracing began */
	struct probe_counts accounted; /* the part of them that has been reported */
	__u64 fault_root;
	__u32 pid, tid;
	struct window window; /* if the fault is PROBE_FAULT_COUNTED */
	bool faulting;
	bool stack_sent; /* in this call */
	bool dormant; /* until its execve */
	bool unsynced; /* its counters have not been read yet */
	bool newborn; /* about to return from a fork that it never entered */
};

union scratch {
	struct probe_text text;
	struct probe_map map;
	struct probe_exec exec;
	struct probe_stack stack;
};

/* By address, which unlike a thread's id survives execve. Task storage misses under preemption. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, MAX_TASKS);
	__type(key, __u64);
	__type(value, struct followed);
} tasks SEC(".maps") __weak;

/*
 * Searching that table takes four calls, twice in each fault, whereas the kernel inlines an array's
 * look-up. So a task goes there only if another has its seat.
 */
struct seat {
	__u64 claimant; /* 0 if the seat is free */
	__u64 task; /* the same, while `followed` is valid */
	struct followed followed;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 1 << SEAT_BITS);
	__type(key, __u32);
	__type(value, struct seat);
} seats SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, union scratch);
} scratches SEC(".maps") __weak;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} ring SEC(".maps") __weak;

extern struct probe_control control;

int fault_settle(struct followed *followed);
int stack_send(__u32 tid, __u64 sp);

/* Not task->mm: for each pointer followed directly, the verifier searches all of BTF. */
static __always_inline const struct mm_struct *current_mm(void)
{
	return KERNEL_FIELD((const struct task_struct *)bpf_get_current_task(), mm);
}

static __always_inline struct seat *seat_of(__u64 key)
{
	__u32 index;

	/* The verifier allows no arithmetic on a pointer, but a copy of half of one is a number. */
	asm volatile("%0 = %1" : "=w"(index) : "w"((__u32)key));
	index = index * GOLDEN_RATIO >> (32 - SEAT_BITS);
	return bpf_map_lookup_elem(&seats, &index);
}

static __always_inline struct followed *followed_find(const struct task_struct *task)
{
	const __u64 key = (__u64)task;
	struct seat *seat = seat_of(key);

	return seat && seat->task == key ? &seat->followed : bpf_map_lookup_elem(&tasks, &key);
}

static __always_inline struct followed *followed_awake(const struct task_struct *task)
{
	struct followed *followed = followed_find(task);

	return followed && !followed->dormant ? followed : NULL;
}

/* Whether the kernel has counted faults that have not been reported. */
static __always_inline bool fault_is_owed(const struct task_struct *task,
					  const struct followed *followed)
{
	return task->min_flt + task->maj_flt !=
	       followed->accounted.minor + followed->accounted.major;
}

/* Every probe starts with this, so that a fault whose end was missed still comes in its turn. */
static __always_inline void followed_settle(const struct task_struct *task,
					    struct followed *followed)
{
	if (followed->unsynced || fault_is_owed(task, followed))
		fault_settle(followed);
}

static __always_inline union scratch *scratch_get(void)
{
	const __u32 key = 0;

	return bpf_map_lookup_elem(&scratches, &key);
}

/* A wake-up costs more than an event, but only one that finds the ring empty sends one. */
static __always_inline bool ring_put(void *event, __u64 size)
{
	__u64 *room;

	if (!__builtin_constant_p(size) || size > INLINE_EVENT_MAX)
		return !bpf_ringbuf_output(&ring, event, size, 0);
	/* A few moves are quicker than the helper's memcpy(). */
	room = bpf_ringbuf_reserve(&ring, size, 0);
	if (!room)
		return false;
	__builtin_memcpy(room, (const __u64 *)event, size);
	bpf_ringbuf_submit(room, 0);
	return true;
}

static __always_inline void event_send(struct probe_header *header, enum probe_type type, __u32 tid,
				       __u64 size)
{
	header->type = type;
	header->tid = tid;
	header->time = bpf_ktime_get_ns();
	if (!ring_put(header, size))
		__sync_fetch_and_add(&control.dropped, 1);
}

/* A length out of range, such as a helper's error, sends nothing. */
static __always_inline void text_send(struct probe_text *text, __u32 tid, __u32 slot, __u64 length)
{
	barrier_var(length);
	if (length > sizeof(text->text))
		return;
	text->slot = slot;
	text->length = length;
	event_send(&text->header, PROBE_TEXT, tid, offsetof(struct probe_text, text) + length);
}

#endif
