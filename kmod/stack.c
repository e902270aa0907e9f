// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that is off its CPU is read from here, and the capture stands if it was not scheduled
 * meanwhile. One that is running is read on its own CPU, from an interrupt, while it cannot move.
 */
#include <linux/sched/task.h>
#include <linux/smp.h>

#include "arch_x86.h"
#include "memory.h"
#include "race.h"
#include "stack.h"

#define TRIES 16
#define SYMBOL_MAX 256

struct capture {
	struct task_struct *task;
	struct mm_struct *mm;
	enum stack_depth depth;
	enum memory_context context;

	struct batch *batch;
	size_t mark; /* where its records begin in the batch */
	struct vmview_thread *thread; /* the first of them; NULL until a try has succeeded */
	unsigned int kernel_depth;
	unsigned long kernel[VMVIEW_KERNEL_FRAMES_MAX];
};

size_t stack_room_needed(enum stack_depth depth)
{
	size_t size = sizeof(struct vmview_thread);

	if (depth >= STACK_FRAMES)
		size += sizeof(struct vmview_chain) +
			VMVIEW_CHAIN_MAX * sizeof(struct vmview_link) +
			VMVIEW_KERNEL_FRAMES_MAX *
				(sizeof(struct vmview_kernel_frame) + SYMBOL_MAX);
	if (depth >= STACK_BYTES)
		size += VMVIEW_STACK_MAX +
			(VMVIEW_STACK_MAX / PAGE_SIZE + 1) * sizeof(struct vmview_stack_bytes);
	return size;
}

static u64 count_switches(struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

static bool is_32bit(const struct capture *capture)
{
	return capture->thread->flags & VMVIEW_THREAD_32BIT;
}

/* The upper half of a register means nothing to 32-bit code. */
static unsigned long as_pointer(const struct capture *capture, u64 value)
{
	return is_32bit(capture) ? lower_32_bits(value) : value;
}

/* A page that could not be read just then is not thereby absent, so that spoils the try. */
static bool read_user(struct capture *capture, unsigned long addr, void *to, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t copied = memory_copy(capture->mm, addr + done, to + done, size - done,
					     capture->context);

		if (copied == -EAGAIN || copied == -EINTR)
			capture->thread->flags |= VMVIEW_THREAD_UNSTABLE;
		if (copied < 0)
			return false;
		done += copied;
	}
	return true;
}

static enum vmview_chain_end follow_chain(struct capture *capture, struct vmview_chain *chain)
{
	const size_t word = is_32bit(capture) ? sizeof(u32) : sizeof(u64);
	unsigned long frame = as_pointer(capture, capture->thread->registers.bp);
	unsigned long floor = as_pointer(capture, capture->thread->registers.sp);

	for (chain->count = 0; frame; chain->count++) {
		union {
			u32 narrow[2];
			u64 wide[2];
		} saved;

		if (chain->count == VMVIEW_CHAIN_MAX)
			return VMVIEW_CHAIN_TOO_DEEP;
		if (!IS_ALIGNED(frame, word))
			return VMVIEW_CHAIN_MISALIGNED;
		if (frame < floor)
			return VMVIEW_CHAIN_NOT_RISING;
		if (!read_user(capture, frame, &saved, 2 * word))
			return VMVIEW_CHAIN_UNREADABLE;

		chain->links[chain->count] = (struct vmview_link){
			.frame_pointer = frame,
			.return_address = is_32bit(capture) ? saved.narrow[1] : saved.wide[1],
		};
		floor = frame + 2 * word;
		frame = is_32bit(capture) ? saved.narrow[0] : saved.wide[0];
	}
	return VMVIEW_CHAIN_NULL;
}

static void capture_chain(struct capture *capture)
{
	struct vmview_chain *chain = batch_tail(capture->batch);

	chain->end = follow_chain(capture, chain);
	batch_commit(capture->batch, VMVIEW_RECORD_CHAIN, struct_size(chain, links, chain->count));
}

static void capture_bytes(struct capture *capture)
{
	unsigned long sp = as_pointer(capture, capture->thread->registers.sp);
	unsigned long start = round_down(sp - min_t(unsigned long, sp, VMVIEW_RED_ZONE), 8);
	unsigned long end, next, index = sp;
	struct vm_area_struct *vma;

	if (sp >= TASK_SIZE_MAX)
		return;
	/* After an overflow the pointer is below the stack, in a hole or a guard. */
	end = start + VMVIEW_STACK_MAX;
	do {
		vma = mt_find(&capture->mm->mm_mt, &index, end - 1);
	} while (vma && !(vma->vm_flags & VM_READ));
	if (!vma)
		return;

	for (end = min(end, vma->vm_end); start < end; start = next) {
		struct vmview_stack_bytes *record = batch_tail(capture->batch);

		next = min(end, (start & PAGE_MASK) + PAGE_SIZE);
		if (!read_user(capture, start, record->bytes, next - start))
			continue;
		record->start = start;
		record->end = next;
		batch_commit(capture->batch, VMVIEW_RECORD_STACK_BYTES,
			     sizeof(*record) + (next - start));
	}
}

/* Starts a try with what lies on the kernel stack, which must be kept alive. */
static void capture_kernel_side(struct capture *capture, u64 switches)
{
	struct task_struct *task = capture->task;

	capture->thread = batch_tail(capture->batch);
	*capture->thread = (struct vmview_thread){
		.state = task_state_to_char(task),
		.cpu = task_cpu(task),
		.switches = switches,
	};
	arch_capture_registers(task, capture->thread);
	batch_commit(capture->batch, VMVIEW_RECORD_THREAD, sizeof(*capture->thread));

	if (capture->depth >= STACK_FRAMES)
		capture->kernel_depth =
			arch_unwind_kernel(task, capture->kernel, ARRAY_SIZE(capture->kernel));
}

static void capture_user_side(struct capture *capture, enum memory_context context)
{
	capture->context = context;
	if (capture->depth >= STACK_FRAMES)
		capture_chain(capture);
	if (capture->depth >= STACK_BYTES)
		capture_bytes(capture);
}

/* With interrupts off. The thread may have left this CPU since it was chosen. */
static void capture_on_cpu(void *data)
{
	struct capture *capture = data;

	if (current != capture->task || current->mm != capture->mm) {
		race_count(RACE_LEFT_CPU);
		return;
	}
	capture_kernel_side(capture, count_switches(current));
	capture_user_side(capture, MEMORY_IRQS_OFF);
	capture->thread->flags |= VMVIEW_THREAD_ON_CPU;
}

/* Pairs with the release in finish_task(), which follows the saving of a thread's state. */
static bool is_on_cpu(struct task_struct *task)
{
	return smp_load_acquire(&task->on_cpu);
}

static void capture_off_cpu(struct capture *capture)
{
	struct task_struct *task = capture->task;
	u64 switches = count_switches(task);
	bool ran;

	/* The count goes up before on_cpu falls, so reading them in this order misses no turn. */
	smp_rmb();
	ran = is_on_cpu(task);
	race_sleep();

	/* Exit clears ->mm under this lock, long before the kernel stack is freed. */
	task_lock(task);
	if (task->mm == capture->mm) {
		race_spin();
		capture_kernel_side(capture, switches);
	}
	task_unlock(task);
	if (!capture->thread)
		return;
	capture_user_side(capture, MEMORY_MAY_SLEEP);

	smp_rmb(); /* the capture, then the proof that it stands */
	if (ran || is_on_cpu(task) || count_switches(task) != switches)
		capture->thread->flags |= VMVIEW_THREAD_UNSTABLE;
}

/* Leaves capture->thread NULL only if the thread has exited. */
static void try_capture(struct capture *capture)
{
	capture->batch->written = capture->mark;
	capture->thread = NULL;
	if (is_on_cpu(capture->task)) {
		race_spin();
		smp_call_function_single(task_cpu(capture->task), capture_on_cpu, capture, true);
	}
	if (!capture->thread)
		capture_off_cpu(capture);
}

static void report_kernel_frame(unsigned long address, struct batch *batch)
{
	struct vmview_kernel_frame *record = batch_tail(batch);
	char symbol[SYMBOL_MAX];
	int length = scnprintf(symbol, sizeof(symbol), "%pB", (void *)address);

	/* Where there is no symbol that prints the address, which must not leave the kernel. */
	if (str_has_prefix(symbol, "0x"))
		length = scnprintf(symbol, sizeof(symbol), "?");
	batch_commit(batch, VMVIEW_RECORD_KERNEL_FRAME,
		     sizeof(*record) + batch_put_string(record->symbol, symbol, length));
}

void stack_capture(struct target *target, struct task_struct *task, enum stack_depth depth,
		   struct batch *batch)
{
	struct capture capture = {
		.task = task,
		.mm = target->mm,
		.depth = depth,
		.batch = batch,
		.mark = batch->written,
	};
	pid_t tid = task_pid_nr_ns(task, target->ns);

	if (!tid)
		return;
	for (int tries = 1;; tries++) {
		try_capture(&capture);
		if (!capture.thread) {
			race_count(RACE_THREAD_GONE);
			return;
		}
		if (!(capture.thread->flags & VMVIEW_THREAD_UNSTABLE))
			break;
		race_count(tries < TRIES ? RACE_CAPTURE_RETRY : RACE_UNSTABLE);
		if (tries == TRIES)
			break;
	}

	capture.thread->tid = tid;
	get_task_comm(capture.thread->comm, task);
	for (unsigned int i = 0; i < capture.kernel_depth; i++)
		report_kernel_frame(capture.kernel[i], batch);
}
