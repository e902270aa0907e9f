/* SPDX-License-Identifier: GPL-2.0 */
/* What the module knows about x86-64: entry bits, the address space's halves, registers. */
#ifndef VMVIEW_ARCH_X86_H
#define VMVIEW_ARCH_X86_H

#include <linux/mm.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <vmview/abi.h>

/*
 * Huge entries keep their bits, and their non-present formats, where a PTE does. The rest of the
 * module relies on that, and decodes a leaf of any level as a PTE.
 */
static inline unsigned long arch_leaf_pfn(pte_t leaf, unsigned int shift)
{
	/* The lowest frame bit of a huge entry selects the memory type. */
	return pte_pfn(leaf) & ~(BIT(shift - PAGE_SHIFT) - 1);
}

/* Of a present entry. */
static inline bool arch_leaf_protnone(pte_t leaf)
{
	return !(pte_flags(leaf) & _PAGE_PRESENT);
}

/* What to add to a present PTE to map the next frame. PROT_NONE stores frames inverted (L1TF). */
static inline pteval_t arch_leaf_step(pte_t leaf)
{
	return arch_leaf_protnone(leaf) ? -PAGE_SIZE : PAGE_SIZE;
}

static inline unsigned int arch_leaf_flags(pte_t leaf)
{
	return (pte_write(leaf) ? VMVIEW_PAGE_WRITE : 0) | (pte_exec(leaf) ? VMVIEW_PAGE_EXEC : 0) |
	       (pte_young(leaf) ? VMVIEW_PAGE_ACCESSED : 0) |
	       (pte_dirty(leaf) ? VMVIEW_PAGE_DIRTY : 0) |
	       (arch_leaf_protnone(leaf) ? VMVIEW_PAGE_PROTNONE : 0);
}

/* Whether two entries differ at most in the bits that the MMU sets by itself. */
static inline bool arch_same_entry(u64 one, u64 other)
{
	return !((one ^ other) & ~(_PAGE_ACCESSED | _PAGE_DIRTY));
}

static inline unsigned int arch_levels(void)
{
	return pgtable_l5_enabled() ? 5 : 4;
}

/* The top table in force in user mode: page-table isolation keeps a second one for that. */
static inline pgd_t *arch_user_root(struct mm_struct *mm)
{
	return mm->pgd + (boot_cpu_has(X86_FEATURE_PTI) ? PTRS_PER_PGD : 0);
}

/*
 * Copies from the direct map, and survives both a page that has left it and a memory error that
 * nobody has met yet. Without ERMS, copy_mc_to_kernel() is a bare memcpy() that survives neither.
 */
static inline bool arch_copy_ram(void *to, const void *from, size_t size)
{
	bool copied;

	if (!boot_cpu_has(X86_FEATURE_ERMS))
		return !copy_from_kernel_nofault(to, from, size);
	pagefault_disable();
	copied = !copy_mc_to_kernel(to, from, size);
	pagefault_enable();
	return copied;
}

void arch_describe_process(struct mm_struct *mm, struct vmview_process *process);

/* For both, @task is current with interrupts off, or else the caller keeps its stack alive. */
void arch_capture_registers(struct task_struct *task, struct vmview_thread *thread);
unsigned int arch_unwind_kernel(struct task_struct *task, unsigned long *addresses,
				unsigned int max);

extern const char *const arch_register_names[sizeof(struct vmview_registers) / sizeof(u64)];

#endif
