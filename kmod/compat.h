/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between the supported kernels, each behind a small named wrapper. */
#ifndef VMVIEW_COMPAT_H
#define VMVIEW_COMPAT_H

#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/swap.h>
#include <linux/swapops.h>
#include <linux/version.h>
#include <vmview/abi.h>

#define KERNEL_SINCE(major, minor) (LINUX_VERSION_CODE >= KERNEL_VERSION(major, minor, 0))

#if KERNEL_SINCE(6, 19)
#include <linux/leafops.h>
#endif

#ifdef CONFIG_NO_PAGE_MAPCOUNT
#error "vmview needs CONFIG_PAGE_MAPCOUNT: without it, PSS and sharing would be silently wrong"
#endif

#if !KERNEL_SINCE(6, 17)
#define FOLIO_MAPPING_ANON PAGE_MAPPING_ANON
#define FOLIO_MAPPING_FLAGS PAGE_MAPPING_FLAGS
#endif

#ifdef CONFIG_PAGE_IDLE_FLAG
#define COMPAT_PG_REFERENCED (BIT(PG_referenced) | BIT(PG_young))
#else
#define COMPAT_PG_REFERENCED BIT(PG_referenced)
#endif

/* How smaps counts a page behind a non-present entry, when it leaves the map count unread. */
#define COMPAT_UNCOUNTED_IS_SHARED KERNEL_SINCE(6, 11)

/* Since 6.18 the word is wrapped in a struct. */
static __always_inline unsigned long compat_page_flags(const struct page *page)
{
	return READ_ONCE(*(const unsigned long *)&page->flags);
}

/* The entries that map this 4 KiB, whether small or huge. Needs the lock of one of them. */
static __always_inline unsigned int compat_mapcount(struct folio *folio, struct page *page)
{
	/* Below zero the field holds a page type, such as hugetlb, and no count. */
	int count = max(atomic_read(&page->_mapcount) + 1, 0);

	if (!folio_test_large(folio))
		return count;
#if KERNEL_SINCE(6, 2)
	return count + folio_entire_mapcount(folio);
#else
	return page_mapcount(page);
#endif
}

/* Whether no ordinary struct page stands behind a present entry. */
static inline bool compat_pte_special(pte_t pte)
{
#if !KERNEL_SINCE(6, 17) && defined(CONFIG_ARCH_HAS_PTE_DEVMAP)
	if (pte_devmap(pte))
		return true;
#endif
	return pte_special(pte);
}

/* What an entry that is neither present nor empty stands for. */
struct nonpresent {
	enum vmview_state state; /* SWAP, MIGRATING, DEVICE or MARKER */
	u64 frame;
	bool guard;
	bool counted; /* smaps goes by the map count of this DEVICE page */
};

static inline u64 compat_swap_frame(swp_entry_t entry)
{
	return (u64)swp_offset(entry) << MAX_SWAPFILES_SHIFT | swp_type(entry);
}

#if KERNEL_SINCE(6, 19)
static __always_inline struct nonpresent compat_nonpresent(pte_t pte)
{
	softleaf_t entry = softleaf_from_pte(pte);

	if (softleaf_is_swap(entry))
		return (struct nonpresent){ VMVIEW_STATE_SWAP, compat_swap_frame(entry) };
	if (softleaf_is_migration(entry))
		return (struct nonpresent){ VMVIEW_STATE_MIGRATING, softleaf_to_pfn(entry) };
	if (softleaf_is_device_private(entry) || softleaf_is_device_exclusive(entry))
		return (struct nonpresent){ VMVIEW_STATE_DEVICE, softleaf_to_pfn(entry),
					    .counted = softleaf_is_device_private(entry) };
	return (struct nonpresent){ VMVIEW_STATE_MARKER, 0, softleaf_is_guard_marker(entry) };
}
#else
static inline bool compat_is_guard(swp_entry_t entry)
{
#ifdef PTE_MARKER_GUARD
	return is_guard_swp_entry(entry);
#else
	return false;
#endif
}

static __always_inline struct nonpresent compat_nonpresent(pte_t pte)
{
	swp_entry_t entry = pte_to_swp_entry(pte);

	if (!non_swap_entry(entry))
		return (struct nonpresent){ VMVIEW_STATE_SWAP, compat_swap_frame(entry) };
	if (is_migration_entry(entry))
		return (struct nonpresent){ VMVIEW_STATE_MIGRATING, swp_offset_pfn(entry) };
	if (is_device_private_entry(entry) || is_device_exclusive_entry(entry))
		return (struct nonpresent){ VMVIEW_STATE_DEVICE, swp_offset_pfn(entry),
					    .counted = is_device_private_entry(entry) ||
						       !COMPAT_UNCOUNTED_IS_SHARED };
	return (struct nonpresent){ VMVIEW_STATE_MARKER, 0, compat_is_guard(entry) };
}
#endif

/* On overlayfs the mapped file is the layer's; these give what /proc/PID/maps shows for it. */
static inline const struct path *compat_mapped_path(struct file *file)
{
#if KERNEL_SINCE(6, 7)
	return file_user_path(file);
#else
	return &file->f_path;
#endif
}

static inline const struct inode *compat_mapped_inode(struct file *file)
{
#if KERNEL_SINCE(6, 8)
	return file_user_inode(file);
#else
	return file_inode(file);
#endif
}

/* The next VMA that begins below @end. 6.1's vma_find() would also give one that begins at it. */
static inline struct vm_area_struct *compat_vma_find(struct vma_iterator *vmi, unsigned long end)
{
	return mas_find(&vmi->mas, end - 1);
}

static inline bool compat_vma_is_heap(struct vm_area_struct *vma)
{
#if KERNEL_SINCE(6, 6)
	return vma_is_initial_heap(vma);
#else
	return vma->vm_start <= vma->vm_mm->brk && vma->vm_end >= vma->vm_mm->start_brk;
#endif
}

/* The name given with PR_SET_VMA_ANON_NAME, or NULL. Needs mmap_lock. */
static inline const char *compat_vma_anon_name(struct vm_area_struct *vma)
{
#ifdef CONFIG_ANON_VMA_NAME
	/* Before 6.2, a file's VMA uses the field for something else. */
	if ((KERNEL_SINCE(6, 2) || !vma->vm_file) && vma->anon_name)
		return vma->anon_name->name;
#endif
	return NULL;
}

#endif
