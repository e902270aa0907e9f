// SPDX-License-Identifier: GPL-2.0
/*
 * get_user_pages() would mark each page referenced, and a user access would set the entry's
 * accessed bit. So bytes are copied through the direct map, while the entry cannot change.
 */
#include <linux/magic.h>
#include <linux/memory_hotplug.h>

#include "arch_x86.h"
#include "memory.h"
#include "pgtable.h"
#include "vma.h"

static bool may_read(struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_READ) || (vma->vm_flags & VMA_DEVICE))
		return false;
	return !vma->vm_file || file_inode(vma->vm_file)->i_sb->s_magic != SECRETMEM_MAGIC;
}

/* Copies from within one 4 KiB page. */
static int copy_from_leaf(pte_t leaf, unsigned int shift, unsigned long addr, void *buffer,
			  size_t size)
{
	unsigned long index = (addr & (BIT(shift) - 1)) >> PAGE_SHIFT;
	struct page *page;

	if (!pte_present(leaf))
		return -ENODATA;
	/* Device memory is not online, and reading a poisoned page raises a machine check. */
	page = pfn_to_online_page(arch_leaf_pfn(leaf, shift) + index);
	if (!page || PageHWPoison(page) || PageHWPoison(compound_head(page)))
		return -EFAULT;
	return arch_copy_ram(buffer, page_address(page) + offset_in_page(addr), size) ? 0 : -EFAULT;
}

struct copy {
	unsigned long addr, end; /* what remains */
	void *to;
	enum memory_context context;
};

static int copy_from_slot(const struct slot *slot, struct copy *copy)
{
	const unsigned long end = min(copy->end, slot->end);
	pte_t *entry = slot->entries;

	if (!entry)
		return -ENODATA;

	while (copy->addr < end) {
		size_t size = min(end - copy->addr, PAGE_SIZE - offset_in_page(copy->addr));
		pte_t leaf = ptep_get(entry);
		int err;

		/* With no lock, the entry is checked around the copy, as fast GUP does. */
		if (copy->context == MEMORY_IRQS_OFF && !pgtable_slot_stands(slot))
			return -ENODATA;
		err = copy_from_leaf(leaf, slot->shift, copy->addr, copy->to, size);
		if (err)
			return err;
		if (copy->context == MEMORY_IRQS_OFF) {
			smp_rmb(); /* the bytes, then the entry */
			if (!pte_same(ptep_get(entry), leaf) || !pgtable_slot_stands(slot))
				return -ENODATA;
		}

		copy->addr += size;
		copy->to += size;
		if (slot->shift == PAGE_SHIFT)
			entry++;
	}
	return 0;
}

static int copy_next_slot(struct mm_struct *mm, struct copy *copy)
{
	struct vm_area_struct *vma = vma_lookup(mm, copy->addr);
	unsigned long limit;
	struct slot slot;
	int err;

	if (!vma || !may_read(vma))
		return -EFAULT;

	limit = min(vma->vm_end, copy->end);
	if (copy->context == MEMORY_IRQS_OFF) {
		/* The interrupted thread may hold the lock. Tables are not freed until we return.
		 */
		pgtable_find(mm, copy->addr, limit, &slot);
		return copy_from_slot(&slot, copy);
	}
	pgtable_lock(vma, copy->addr, limit, &slot);
	err = copy_from_slot(&slot, copy);
	pgtable_unlock(vma, &slot);
	return err;
}

ssize_t memory_copy(struct mm_struct *mm, unsigned long addr, void *buffer, size_t size,
		    enum memory_context context)
{
	struct copy copy = { addr, addr + size, buffer, context };
	int err = copy.end < addr ? -EFAULT : 0;

	while (!err && copy.addr < copy.end)
		err = copy_next_slot(mm, &copy);
	return copy.addr > addr ? copy.addr - addr : err;
}
