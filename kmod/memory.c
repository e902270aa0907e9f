// SPDX-License-Identifier: GPL-2.0
/*
 * get_user_pages() would mark each page referenced, and a user access would set the entry's
 * accessed bit. So bytes are copied through the direct map, while the entry cannot change.
 */
#include <linux/magic.h>
#include <linux/memory_hotplug.h>

#include "arch_x86.h"
#include "compat.h"
#include "memory.h"
#include "pgtable.h"
#include "race.h"
#include "vma.h"

static bool may_read(struct vm_area_struct *vma)
{
	if (!(vma->vm_flags & VM_READ) || (vma->vm_flags & VMA_DEVICE))
		return false;
	return !vma->vm_file || file_inode(vma->vm_file)->i_sb->s_magic != SECRETMEM_MAGIC;
}

/* The old frame of a page under migration keeps its bytes for as long as the entry names it. */
static int find_frame(pte_t leaf, unsigned int shift, unsigned long *pfn)
{
	struct nonpresent entry;

	if (pte_present(leaf)) {
		*pfn = arch_leaf_pfn(leaf, shift);
		return 0;
	}
	if (pte_none(leaf))
		return -ENODATA;
	entry = compat_nonpresent(leaf);
	*pfn = entry.frame;
	return entry.state == VMVIEW_STATE_MIGRATING ? 0 : -ENODATA;
}

/* Copies from within one 4 KiB page. */
static int copy_from_leaf(pte_t leaf, unsigned int shift, unsigned long addr, void *buffer,
			  size_t size)
{
	unsigned long index = (addr & (BIT(shift) - 1)) >> PAGE_SHIFT, pfn;
	struct page *page;

	if (find_frame(leaf, shift, &pfn))
		return -ENODATA;
	/* Device memory is not online, and reading a poisoned page raises a machine check. */
	page = pfn_to_online_page(pfn + index);
	if (!page || PageHWPoison(page) || PageHWPoison(compound_head(page)))
		return -EFAULT;
	return arch_copy_ram(buffer, page_address(page) + offset_in_page(addr), size) ? 0 : -EFAULT;
}

struct copy {
	unsigned long addr, end; /* what remains */
	void *to;
	enum memory_context context;
};

/*
 * With no lock, whether @leaf is what @entry still says, and means what it says: whoever holds the
 * lock may have cleared an entry for a moment, and be waiting for this CPU to flush its TLB.
 */
static bool is_settled(const struct slot *slot, pte_t *entry, pte_t leaf)
{
	smp_rmb(); /* the leaf or its bytes, then the lock */
	if (!pte_present(leaf) && spin_is_locked(slot->lock))
		return false;
	smp_rmb(); /* the lock, then the entry */
	return arch_same_entry(pte_val(ptep_get(entry)), pte_val(leaf)) &&
	       pgtable_slot_stands(slot);
}

/* The entry is checked around the copy, as fast GUP does. */
static int copy_unlocked(const struct slot *slot, pte_t *entry, const struct copy *copy,
			 size_t size)
{
	pte_t leaf = ptep_get(entry);

	if (is_settled(slot, entry, leaf)) {
		int err;

		race_spin();
		err = copy_from_leaf(leaf, slot->shift, copy->addr, copy->to, size);
		if (is_settled(slot, entry, leaf))
			return err;
	}
	race_count(RACE_ENTRY_BUSY);
	return -EAGAIN;
}

static int copy_from_slot(const struct slot *slot, struct copy *copy)
{
	const unsigned long end = min(copy->end, slot->end);
	pte_t *entry = slot->entries;

	if (!entry)
		return -ENODATA;

	while (copy->addr < end) {
		size_t size = min(end - copy->addr, PAGE_SIZE - offset_in_page(copy->addr));
		int err;

		if (copy->context == MEMORY_IRQS_OFF)
			err = copy_unlocked(slot, entry, copy, size);
		else
			err = copy_from_leaf(ptep_get(entry), slot->shift, copy->addr, copy->to,
					     size);
		if (err)
			return err;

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
		/* The interrupted thread may hold the lock. No table is freed meanwhile. */
		pgtable_find(mm, copy->addr, limit, &slot);
		return copy_from_slot(&slot, copy);
	}
	if (pgtable_hold(vma))
		return -EINTR;
	pgtable_lock(vma, copy->addr, limit, &slot);
	err = copy_from_slot(&slot, copy);
	pgtable_unlock(&slot);
	pgtable_release(vma);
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
