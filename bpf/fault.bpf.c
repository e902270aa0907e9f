// SPDX-License-Identifier: GPL-2.0
/*
 * Page faults. A kprobe notes how things stand when handle_mm_fault() starts, and the
 * fault is reported once the task's own counters have risen, so the two always agree.
 * fexit normally sees that; if it is skipped, the task's next probe does, and only the
 * latency is unknown. A kretprobe misses every end beyond its few instances.
 */
#include "probes.h"

#define CHUNK_BYTES (PROBE_CHUNK_ENTRIES * PAGE_SIZE)
#define TABLE_BYTES (TABLE_ENTRIES * PAGE_SIZE)
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static __always_inline __u32 chunk_of(__u64 address)
{
	return address % TABLE_BYTES / CHUNK_BYTES;
}

/* Counting is most of what a file's fault costs, and neither of these can map a neighbour. */
static __always_inline bool maps_one_at_most(const struct probe_fault *fault)
{
	const __u16 use = fault->flags & (PROBE_FAULT_WRITE | PROBE_FAULT_SHARED);
	const bool copies_file =
		use == PROBE_FAULT_WRITE && (fault->flags & (PROBE_FAULT_FILE | PROBE_FAULT_SHMEM));

	return copies_file || (fault->before & ENTRY_PRESENT);
}

/* A file's large folio can reach over the whole table, far beyond fault-around. */
static __always_inline void window_choose(struct window *window, __u64 address,
					  const struct mm_struct *mm,
					  const struct vm_area_struct *vma, bool anonymous)
{
	const __u64 vma_start = KERNEL_FIELD(vma, vm_start), vma_end = KERNEL_FIELD(vma, vm_end);
	const __u64 first = MAX(vma_start, address & -TABLE_BYTES);
	const __u64 last = MIN(vma_end - 1, address | (TABLE_BYTES - 1));
	__u64 size = (anonymous ? control.anon_chunks : control.around_chunks) * CHUNK_BYTES;
	__u64 aligned, start;

	/* No other thread can be at work. */
	if (!anonymous && BPF_CORE_READ(mm, mm_users.counter) == 1)
		size = TABLE_BYTES;
	aligned = address & -size;
	start = MAX(aligned, first);
	window->near_first = chunk_of(start);
	/* Fault-around keeps its length when the VMA's start pushes it up. */
	window->near_last = chunk_of(MIN((anonymous ? aligned : start) + size - 1, last));
	window->first = anonymous ? window->near_first : chunk_of(first);
	window->last = anonymous ? window->near_last : chunk_of(last);
}

static __always_inline __u16 vma_describe(const struct vm_area_struct *vma)
{
	const struct file *file = KERNEL_FIELD(vma, vm_file);
	const __u64 flags = KERNEL_FIELD(vma, vm_flags);
	const __u16 shared = flags & VM_MAYSHARE ? PROBE_FAULT_SHARED : 0;
	const struct inode *inode;
	const struct super_block *super;

	if (flags & VM_HUGETLB)
		return shared ? shared | PROBE_FAULT_SHMEM : 0;
	if (!file)
		return PROBE_FAULT_SPECIAL;
	inode = KERNEL_FIELD(file, f_inode);
	super = KERNEL_FIELD(inode, i_sb);
	return shared |
	       (KERNEL_FIELD(super, s_magic) == TMPFS_MAGIC ? PROBE_FAULT_SHMEM : PROBE_FAULT_FILE);
}

static __always_inline void fault_open(struct followed *followed, struct task_struct *task,
				       __u64 address, __u32 flags, bool exception)
{
	struct probe_fault *fault = &followed->fault;
	const struct probe_syscall *call = &followed->call;

	fault->address = address;
	fault->ip = user_regs(task)->ip;
	fault->syscall = PROBE_NO_SYSCALL;
	fault->flags = (flags & FAULT_FLAG_WRITE ? PROBE_FAULT_WRITE : 0) |
		       (flags & FAULT_FLAG_INSTRUCTION ? PROBE_FAULT_EXECUTE : 0);
	followed->faulting = true;
	if (flags & FAULT_FLAG_USER)
		return;
	fault->flags |= PROBE_FAULT_KERNEL | (exception ? 0 : PROBE_FAULT_ON_BEHALF) |
			(call->flags & PROBE_SYSCALL_COMPAT ? PROBE_FAULT_COMPAT : 0);
	if (call->flags)
		fault->syscall = call->number;
}

static __always_inline void fault_close(struct followed *followed, const struct task_struct *task)
{
	struct probe_fault *fault = &followed->fault;
	struct leaf leaf = {};

	pgtable_walk(followed->fault_root, fault->address, &leaf);
	fault->after = leaf.entry;
	fault->after_shift = leaf.shift;
	if (fault->flags & PROBE_FAULT_COUNTED)
		fault->pages = pgtable_gain(leaf.table, &followed->window);
	if (task->maj_flt != followed->accounted.major) {
		fault->flags |= PROBE_FAULT_MAJOR;
		followed->accounted.major++;
	} else {
		followed->accounted.minor++;
	}
	followed->faulting = false;
	event_send(&fault->header, PROBE_FAULT, followed->tid, sizeof(*fault));
}

/* Brings the current task's account up to the kernel's counters. */
__noinline int fault_settle(struct followed *followed)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct probe_counts now = { task->min_flt, task->maj_flt };

	if (!followed)
		return 0;
	if (followed->unsynced) {
		followed->unsynced = false;
		followed->first = followed->accounted = now;
		return 0;
	}
	if (followed->faulting) {
		followed->fault.started = 0;
		fault_close(followed, task);
	}
	__sync_fetch_and_add(&control.unseen, now.minor + now.major - followed->accounted.minor -
						      followed->accounted.major);
	followed->accounted = now;
	return 0;
}

SEC("kprobe/handle_mm_fault")
int fault_start(const struct pt_regs *regs)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct followed *followed = followed_awake(task);
	const struct vm_area_struct *vma = (const void *)ARGUMENT_1(regs);
	const __u64 address = ARGUMENT_2(regs);
	const struct mm_struct *mm;
	struct leaf leaf = {};
	__u16 kind = 0;

	if (!followed)
		return 0;
	followed_settle(task, followed);
	/* A retry is still the same fault. */
	if (followed->faulting && followed->fault.address == address)
		return 0;
	fault_open(followed, task, address, ARGUMENT_3(regs), ARGUMENT_4(regs));
	mm = KERNEL_FIELD(vma, vm_mm);
	followed->fault_root = KERNEL_WORD(mm, pgd);
	if (followed->fault.flags & PROBE_FAULT_KERNEL) {
		if (mm != current_mm())
			followed->fault.flags |= PROBE_FAULT_FOREIGN;
		if (followed->call.flags && !followed->stack_sent)
			stack_send(followed->tid, user_regs(task)->sp);
		followed->stack_sent = true;
	}
	pgtable_walk(followed->fault_root, address, &leaf);
	followed->fault.before = leaf.entry;
	followed->fault.before_shift = leaf.shift;
	if (KERNEL_FIELD(vma, vm_ops))
		kind = vma_describe(vma);
	followed->fault.flags |= kind;
	if ((kind || control.anon_chunks) && !maps_one_at_most(&followed->fault)) {
		window_choose(&followed->window, address, mm, vma, !kind);
		pgtable_note(leaf.table, &followed->window);
		followed->fault.flags |= PROBE_FAULT_COUNTED;
	}
	followed->fault.started = bpf_ktime_get_ns();
	return 0;
}

/* Whether handle_mm_fault() has counted a fault. If not, and it will not retry, it has failed. */
static __always_inline bool fault_has_ended(struct followed *followed,
					    const struct task_struct *task, __u64 result)
{
	if (!followed || followed->unsynced)
		return false;
	if (fault_is_owed(task, followed))
		return true;
	if (!(result & VM_FAULT_RETRY))
		followed->faulting = false;
	return false;
}

/* The VMA, arguments[0], may have been freed by now. */
SEC("fexit/handle_mm_fault")
int fault_end(const __u64 *arguments)
{
	struct task_struct *task = bpf_get_current_task_btf();
	struct followed *followed = followed_awake(task);

	if (!fault_has_ended(followed, task, arguments[4]))
		return 0;
	if (!followed->faulting) {
		const struct mm_struct *mm = current_mm();

		fault_open(followed, task, arguments[1], arguments[2], arguments[3]);
		followed->fault_root = KERNEL_WORD(mm, pgd);
		followed->fault.flags |= PROBE_FAULT_BLIND;
		followed->fault.started = 0;
	}
	fault_close(followed, task);
	return 0;
}

/* In place of fault_end() where removing that could hang the kernel: see fexit_can_deadlock(). */
SEC("kretprobe/handle_mm_fault")
int fault_return(const struct pt_regs *regs)
{
	const struct task_struct *task = bpf_get_current_task_btf();
	struct followed *followed = followed_awake(task);

	if (fault_has_ended(followed, task, RETURN_VALUE(regs)) && followed->faulting)
		fault_close(followed, task);
	return 0;
}

/* A bad address or permission never reaches handle_mm_fault(). Interrupts are off here. */
SEC("raw_tp/signal_generate")
int fault_signal(const __u64 *arguments)
{
	const int signal = (int)arguments[0];
	struct probe_fault fault = { .syscall = PROBE_NO_SYSCALL };
	struct fault_siginfo info;
	struct followed *followed;
	struct task_struct *task;

	if ((signal != SIGSEGV && signal != SIGBUS) || arguments[2] != bpf_get_current_task())
		return 0;
	task = bpf_get_current_task_btf();
	followed = followed_awake(task);
	/* Within a call it is no fault, whatever it says: crash handlers send the signal again. */
	if (!followed || followed->call.flags)
		return 0;
	/* Other codes are those of kill() and of protection faults, which have no page. */
	if (bpf_probe_read_kernel(&info, sizeof(info), (const void *)arguments[1]) ||
	    info.code <= 0 || info.code >= SI_KERNEL)
		return 0;
	fault.address = info.address;
	fault.ip = user_regs(task)->ip;
	fault.flags = (signal == SIGBUS ? PROBE_FAULT_BUS : PROBE_FAULT_SEGV) |
		      (task->thread.error_code & X86_PF_WRITE ? PROBE_FAULT_WRITE : 0) |
		      (task->thread.error_code & X86_PF_INSTR ? PROBE_FAULT_EXECUTE : 0);
	event_send(&fault.header, PROBE_FAULT, followed->tid, sizeof(fault));
	return 0;
}
