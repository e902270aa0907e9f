// SPDX-License-Identifier: GPL-2.0
#include <linux/magic.h>
#include <linux/pagemap.h>
#include <linux/shmem_fs.h>

#include "compat.h"
#include "shmem.h"

#define SCAN_BUDGET 512

bool shmem_may_be_swapped(struct vm_area_struct *vma)
{
	struct inode *inode = vma->vm_file ? vma->vm_file->f_mapping->host : NULL;

	/* devtmpfs has the same magic number, but its device nodes hold no pages. */
	return IS_ENABLED(CONFIG_SHMEM) && inode && inode->i_sb->s_magic == TMPFS_MAGIC &&
	       S_ISREG(inode->i_mode) && READ_ONCE(SHMEM_I(inode)->swapped);
}

/* Returns the index after the span that begins at @first. Under RCU. */
static pgoff_t scan(struct address_space *mapping, pgoff_t first, pgoff_t last,
		    struct vmview_run *run)
{
	XA_STATE(xas, &mapping->i_pages, first);
	unsigned int budget = SCAN_BUDGET;
	void *entry;

	xas_for_each(&xas, entry, last) {
		unsigned long pages;

		if (xas_retry(&xas, entry))
			continue;
		if (xas.xa_index > first && (xa_is_value(entry) || !--budget))
			return xas.xa_index;
		if (!xa_is_value(entry))
			continue;

		/* One entry stands for a whole large folio, which has consecutive swap slots. */
		pages = BIT(xas_get_order(&xas));
		run->state = VMVIEW_STATE_SWAP;
		run->flags = VMVIEW_PAGE_SHMEM;
		run->frame = compat_swap_frame(radix_to_swp_entry(entry)) +
			     (first & (pages - 1)) * span_frame_step(run);
		return min(round_down(first, pages) + pages, last + 1);
	}
	return last + 1;
}

void shmem_read_span(struct vm_area_struct *vma, unsigned long addr, unsigned long limit,
		     struct span *span)
{
	pgoff_t first = vma->vm_pgoff + ((addr - vma->vm_start) >> PAGE_SHIFT);
	pgoff_t last = first + ((limit - addr) >> PAGE_SHIFT) - 1, end;

	*span = (struct span){ .run = { .start = addr, .page_shift = PAGE_SHIFT } };
	rcu_read_lock();
	end = scan(vma->vm_file->f_mapping, first, last, &span->run);
	rcu_read_unlock();
	span->run.end = addr + ((end - first) << PAGE_SHIFT);
}
