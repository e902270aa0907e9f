// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/task_stack.h>
#include <asm/desc.h>
#include <asm/msr.h>
#include <asm/unwind.h>

#include "arch_x86.h"

const char *const arch_register_names[] = {
	"r15",	  "r14", "r13", "r12",	   "rbp",     "rbx", "r11",	 "r10", "r9",
	"r8",	  "rax", "rcx", "rdx",	   "rsi",     "rdi", "orig_rax", "rip", "cs",
	"rflags", "rsp", "ss",	"fs_base", "gs_base", "ds",  "es",	 "fs",	"gs",
};

void arch_describe_process(struct mm_struct *mm, struct vmview_process *process)
{
	process->levels = arch_levels();
	process->user_end = mm->task_size;
	process->kernel_start = -BIT(__VIRTUAL_MASK_SHIFT);
	process->mmap_base = mm->mmap_base;
#ifdef CONFIG_HAVE_ARCH_COMPAT_MMAP_BASES
	if (mm->task_size <= U32_MAX)
		process->mmap_base = mm->mmap_compat_base;
#endif
}

static void read_live_segments(struct vmview_registers *regs)
{
	u16 ds, es, fs, gs;

	savesegment(ds, ds);
	savesegment(es, es);
	savesegment(fs, fs);
	savesegment(gs, gs);
	regs->ds = ds;
	regs->es = es;
	regs->fs = fs;
	regs->gs = gs;
	regs->fs_base = native_read_msr(MSR_FS_BASE);
	/* In the kernel, swapgs has parked the user's base here. */
	regs->gs_base = native_read_msr(MSR_KERNEL_GS_BASE);
}

/* A CPU without FSGSBASE saves no base for a selector, which is how 32-bit code reaches TLS. */
static unsigned long saved_base(struct thread_struct *thread, u16 selector, unsigned long base)
{
	unsigned int index = (selector >> 3) - GDT_ENTRY_TLS_MIN;

	if (boot_cpu_has(X86_FEATURE_FSGSBASE) || (selector & SEGMENT_TI_MASK) == SEGMENT_LDT ||
	    index >= GDT_ENTRY_TLS_ENTRIES)
		return base;
	return get_desc_base(&thread->tls_array[index]);
}

static void read_saved_segments(struct thread_struct *thread, struct vmview_registers *regs)
{
	regs->ds = thread->ds;
	regs->es = thread->es;
	regs->fs = thread->fsindex;
	regs->gs = thread->gsindex;
	regs->fs_base = saved_base(thread, regs->fs, thread->fsbase);
	regs->gs_base = saved_base(thread, regs->gs, thread->gsbase);
}

void arch_capture_registers(struct task_struct *task, struct vmview_thread *thread)
{
	struct vmview_registers *regs = &thread->registers;

	/* Every entry from user mode saves the whole set, in ptrace's order. */
	BUILD_BUG_ON(offsetof(struct vmview_registers, fs_base) != sizeof(struct pt_regs));
	memcpy(regs, task_pt_regs(task), sizeof(struct pt_regs));
	/* FRED keeps event details above the selectors. */
	regs->cs &= U16_MAX;
	regs->ss &= U16_MAX;

	if (task == current)
		read_live_segments(regs);
	else
		read_saved_segments(&task->thread, regs);

	if (regs->cs == __USER32_CS)
		thread->flags |= VMVIEW_THREAD_32BIT;
	if (READ_ONCE(task_thread_info(task)->status) & TS_COMPAT)
		thread->flags |= VMVIEW_THREAD_32BIT_SYSCALL;
}

unsigned int arch_unwind_kernel(struct task_struct *task, unsigned long *addresses,
				unsigned int max)
{
	/* Frames inside the interrupt that runs the capture are ours, not the thread's. */
	bool ours = task == current && in_hardirq();
	struct unwind_state state;
	unsigned int count = 0;

	for (unwind_start(&state, task, NULL, NULL); !unwind_done(&state) && count < max;
	     unwind_next_frame(&state)) {
		unsigned long address = unwind_get_return_address(&state);

		if (!address)
			break;
		if (unwind_get_entry_regs(&state, NULL))
			ours = false;
		if (!ours)
			addresses[count++] = address;
	}
	return count;
}
