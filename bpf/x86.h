/* SPDX-License-Identifier: GPL-2.0 */
/* What the probes know about x86-64. */
#ifndef BPF_X86_H
#define BPF_X86_H

#include "kernel.h"

#include <vmview/events.h>

#define TABLE_ENTRIES 512
#define TABLE_CHUNKS (TABLE_ENTRIES / PROBE_CHUNK_ENTRIES)
#define ENTRY_PRESENT 0x1

#define TS_COMPAT 0x2
#define USER32_CS 0x23
#define X86_PF_WRITE 0x2
#define X86_PF_INSTR 0x10

/* Fixed by the ptrace ABI. */
struct pt_regs {
	unsigned long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di;
	unsigned long orig_ax, ip;
	__u16 cs, cs_padding[3];
	unsigned long flags, sp, ss;
};

/* The arguments of a function under a kprobe, and its result under a kretprobe. */
#define ARGUMENT_1(regs) ((regs)->di)
#define ARGUMENT_2(regs) ((regs)->si)
#define ARGUMENT_3(regs) ((regs)->dx)
#define ARGUMENT_4(regs) ((regs)->cx)
#define RETURN_VALUE(regs) ((regs)->ax)

/* Where a walk of the page tables ends. */
struct leaf {
	__u64 entry;
	__u64 table; /* the last level's table; 0 if the walk did not get there */
	__u64 shift;
};

/*
 * The chunks of one table that a fault may fill. All that appears from `near_first` to `near_last`
 * is put down to it. Further out that could be another thread's work, so a chunk counts only if
 * consecutive frames lead into it, as those of a large folio do.
 */
struct window {
	__u8 first, near_first, near_last, last;
	__u8 present[TABLE_CHUNKS]; /* before the fault */
};

int pgtable_locate(__u64 root);
int pgtable_walk(__u64 root, __u64 address, struct leaf *leaf);
/* For both, a table of 0 is empty. The second returns how many entries have become present. */
int pgtable_note(__u64 table, struct window *window);
int pgtable_gain(__u64 table, struct window *window);

static __always_inline const struct pt_regs *user_regs(struct task_struct *task)
{
	return (const struct pt_regs *)bpf_task_pt_regs(task);
}

/* For each call: a 64-bit program can use int 0x80. */
static __always_inline bool in_compat_syscall(const struct task_struct *task)
{
	return task->thread_info.status & TS_COMPAT;
}

/* At the last instruction of glibc's resolver, where the PLT's two pushes are still to be seen. */
static __always_inline void resolver_read(const struct pt_regs *regs, struct probe_bind *bind)
{
	const bool narrow = regs->cs == USER32_CS;
	__u64 link_map, wide[3];
	__u32 words[5];

	if (narrow) {
		bpf_probe_read_user(words, sizeof(words), (const void *)regs->sp);
		bind->value = words[0];
		link_map = words[2];
		bind->index = words[3];
		bind->return_address = words[4];
	} else {
		bpf_probe_read_user(wide, sizeof(wide), (const void *)regs->sp - 2 * sizeof(*wide));
		bind->value = regs->r11;
		link_map = wide[0];
		bind->index = wide[1];
		bind->return_address = wide[2];
	}
	/* l_ld is its third word. */
	bpf_probe_read_user(&bind->dynamic, narrow ? 4 : 8,
			    (const void *)link_map + (narrow ? 8 : 16));
}

static __always_inline bool is_exec_syscall(long number)
{
	return number == 59;
}

#endif
