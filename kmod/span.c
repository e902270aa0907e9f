// SPDX-License-Identifier: GPL-2.0
/*
 * A struct page is touched only under the lock of an entry that maps it, and without taking a
 * reference, which would make the kernel copy or skip the page.
 *
 * This is the walk's inner loop. The first page of a span is decoded in full; each one after it
 * is only compared with that.
 */
#include <linux/hugetlb.h>
#include <linux/memory_hotplug.h>

#include "arch_x86.h"
#include "compat.h"
#include "span.h"
#include "vma.h"

/*
 * A page's traits are all that matters of its struct page, in one word that is quick to compare:
 * some page flags at their own positions, the kind of its mapping, and its map count.
 */
#define TRAITS_FOLIO_FLAGS (BIT(PG_dirty) | COMPAT_PG_REFERENCED)
#define TRAITS_MAPPING_SHIFT 30
#define TRAITS_MAPCOUNT_SHIFT 32
#define TRAITS_OWNED                                                                \
	(BIT(PG_anon_exclusive) | (u64)FOLIO_MAPPING_ANON << TRAITS_MAPPING_SHIFT | \
	 1ULL << TRAITS_MAPCOUNT_SHIFT)

static __always_inline u64 folio_traits(struct folio *folio)
{
	u64 mapping = (unsigned long)READ_ONCE(folio->mapping) & FOLIO_MAPPING_FLAGS;

	BUILD_BUG_ON((TRAITS_FOLIO_FLAGS | BIT(PG_anon_exclusive)) >> TRAITS_MAPPING_SHIFT);
	return (compat_page_flags(&folio->page) & TRAITS_FOLIO_FLAGS) |
	       mapping << TRAITS_MAPPING_SHIFT;
}

/* @first is the first page that the entry maps, which says for them all if they are exclusive. */
static __always_inline u64 page_traits(struct page *page, struct page *first)
{
	struct folio *folio = page_folio(page);

	return folio_traits(folio) | (compat_page_flags(first) & BIT(PG_anon_exclusive)) |
	       (u64)compat_mapcount(folio, page) << TRAITS_MAPCOUNT_SHIFT;
}

static __always_inline u64 pte_traits(pte_t pte)
{
	struct page *page = pte_page(pte);

	return page_traits(page, page);
}

static void apply_traits(struct span *span, u64 traits)
{
	unsigned int mapping = traits >> TRAITS_MAPPING_SHIFT & FOLIO_MAPPING_FLAGS;
	struct vmview_run *run = &span->run;

	run->state = mapping & FOLIO_MAPPING_ANON ? VMVIEW_STATE_ANON : VMVIEW_STATE_FILE;
	run->mapcount = traits >> TRAITS_MAPCOUNT_SHIFT;
	if (run->mapcount > 1)
		run->flags |= VMVIEW_PAGE_SHARED;
	if (mapping == FOLIO_MAPPING_FLAGS)
		run->flags |= VMVIEW_PAGE_KSM;
	else if (mapping == FOLIO_MAPPING_ANON && (traits & BIT(PG_anon_exclusive)))
		run->flags |= VMVIEW_PAGE_EXCLUSIVE;

	span->counts = SPAN_RESIDENT;
	if (mapping & FOLIO_MAPPING_ANON)
		span->counts |= SPAN_ANON;
	if ((run->flags & VMVIEW_PAGE_DIRTY) || (traits & BIT(PG_dirty)))
		span->counts |= SPAN_DIRTY;
	if ((run->flags & VMVIEW_PAGE_ACCESSED) || (traits & COMPAT_PG_REFERENCED))
		span->counts |= SPAN_REFERENCED;
}

/*
 * A private mapping's entry is writable only if the page is anonymous and mapped nowhere else.
 * If it is dirty and accessed too, the struct page has nothing to add. Most memory is like this.
 */
static bool is_owned(struct vm_area_struct *vma, const struct vmview_run *run)
{
	const unsigned int written = VMVIEW_PAGE_WRITE | VMVIEW_PAGE_DIRTY | VMVIEW_PAGE_ACCESSED;

	return (run->flags & written) == written && !(vma->vm_flags & (VM_MAYSHARE | VMA_DEVICE));
}

/* Counts the present PTEs like the first. Inlined, so that each caller's loops are bare. */
static __always_inline unsigned long count_present(pte_t *ptes, pte_t first, unsigned long max,
						   bool may_scatter, const u64 *traits,
						   struct vmview_run *run)
{
	const pteval_t step = arch_leaf_step(first), flags = pte_flags(first);
	pteval_t expected = pte_val(first) + step;
	unsigned long n, consecutive;

	for (n = 1; n < max; n++, expected += step) {
		pte_t pte = ptep_get(ptes + n);

		if (pte_val(pte) != expected)
			break;
		if (traits && pte_traits(pte) != *traits)
			return n;
	}
	if (!may_scatter)
		return n;

	for (consecutive = n; n < max; n++) {
		pte_t pte = ptep_get(ptes + n);

		if (pte_flags(pte) != flags || (traits && pte_traits(pte) != *traits))
			break;
	}
	if (n > consecutive)
		run->flags |= VMVIEW_PAGE_SCATTERED;
	return n;
}

static unsigned long count_repeats(pte_t *ptes, pte_t first, unsigned long max)
{
	unsigned long n = 1;

	while (n < max && pte_same(ptep_get(ptes + n), first))
		n++;
	return n;
}

static unsigned long count_swapped(pte_t *ptes, unsigned long max, bool may_scatter,
				   struct vmview_run *run)
{
	const u64 step = span_frame_step(run);
	unsigned long n;

	for (n = 1; n < max; n++) {
		pte_t pte = ptep_get(ptes + n);
		struct nonpresent entry;

		if (pte_none(pte) || pte_present(pte))
			break;
		entry = compat_nonpresent(pte);
		if (entry.state != VMVIEW_STATE_SWAP)
			break;
		if (entry.frame != run->frame + n * step) {
			if (!may_scatter)
				break;
			run->flags |= VMVIEW_PAGE_SCATTERED;
		}
	}
	return n;
}

/* @index is that of the first wanted page within the entry. */
static void describe_nonpresent(pte_t pte, unsigned long index, struct span *span)
{
	struct nonpresent entry = compat_nonpresent(pte);
	struct vmview_run *run = &span->run;

	if (entry.counted && run->page_shift == PAGE_SHIFT) {
		/* A page that has moved to a device stays mapped, and fork shares it. */
		struct page *page = pfn_to_page(entry.frame);

		apply_traits(span, page_traits(page, page));
	} else if (entry.state == VMVIEW_STATE_MIGRATING || entry.state == VMVIEW_STATE_DEVICE) {
		/* smaps counts the rest as resident, whatever their map count. */
		apply_traits(span, folio_traits(page_folio(pfn_to_page(entry.frame))));
		if (COMPAT_UNCOUNTED_IS_SHARED)
			run->flags |= VMVIEW_PAGE_SHARED;
	}
	if (entry.guard)
		run->flags |= VMVIEW_PAGE_GUARD;
	run->state = entry.state;
	run->frame = entry.frame + index * span_frame_step(run);
}

/* The two readers return the number of 4 KiB pages described, from 1 to @max. */
static unsigned long read_small(struct vm_area_struct *vma, pte_t *ptes, unsigned long max,
				bool may_scatter, struct span *span)
{
	struct vmview_run *run = &span->run;
	pte_t pte = ptep_get(ptes);
	u64 traits;

	if (pte_none(pte))
		return 1 + pgtable_count_empty(ptes + 1, max - 1);

	if (!pte_present(pte)) {
		describe_nonpresent(pte, 0, span);
		if (run->state == VMVIEW_STATE_SWAP)
			return count_swapped(ptes, max, may_scatter, run);
		return run->state == VMVIEW_STATE_MARKER ? count_repeats(ptes, pte, max) : 1;
	}

	run->frame = pte_pfn(pte);
	run->flags = arch_leaf_flags(pte);
	if (compat_pte_special(pte) || (vma->vm_flags & VM_PFNMAP)) {
		if (is_zero_pfn(run->frame)) {
			run->state = VMVIEW_STATE_ZERO;
			return count_repeats(ptes, pte, max);
		}
		run->state = VMVIEW_STATE_DEVICE;
		return count_present(ptes, pte, max, false, NULL, run);
	}
	if (is_owned(vma, run)) {
		apply_traits(span, TRAITS_OWNED);
		return count_present(ptes, pte, max, may_scatter, NULL, run);
	}
	traits = pte_traits(pte);
	apply_traits(span, traits);
	return count_present(ptes, pte, max, may_scatter, &traits, run);
}

/* Another process may map part of a THP with PTEs, so its pages can differ in map count. */
static unsigned long read_thp(struct page *first, unsigned long index, unsigned long max,
			      struct span *span)
{
	struct folio *folio = page_folio(first);
	unsigned long n = 1;

	apply_traits(span, page_traits(first + index, first));
	while (n < max && compat_mapcount(folio, first + index + n) == span->run.mapcount)
		n++;
	return n;
}

/* Its address is not exported. But where it can be mapped, all other RAM is anonymous. */
static bool is_huge_zero(struct vm_area_struct *vma, unsigned long pfn)
{
	struct page *page = pfn_to_online_page(pfn);

	return page && (vma_is_anonymous(vma) || vma_is_dax(vma)) && !PageAnon(page);
}

static unsigned long read_huge(struct vm_area_struct *vma, pte_t *entry, unsigned long max,
			       struct span *span)
{
	struct vmview_run *run = &span->run;
	unsigned long index = (run->start & (BIT(run->page_shift) - 1)) >> PAGE_SHIFT;
	pte_t leaf = ptep_get(entry);
	unsigned long pfn;
	struct page *first;

	if (!pte_present(leaf)) {
		describe_nonpresent(leaf, index, span);
		return max;
	}

	pfn = arch_leaf_pfn(leaf, run->page_shift);
	first = pfn_valid(pfn) ? pfn_to_page(pfn) : NULL;
	run->frame = pfn + index;
	run->flags = arch_leaf_flags(leaf);
	if (is_huge_zero(vma, pfn)) {
		run->state = VMVIEW_STATE_ZERO;
	} else if (!first || compat_pte_special(leaf) || (vma->vm_flags & VMA_DEVICE)) {
		run->state = VMVIEW_STATE_DEVICE;
	} else if (is_owned(vma, run)) {
		apply_traits(span, TRAITS_OWNED);
	} else if (vma->vm_flags & VM_HUGETLB) {
		apply_traits(span, page_traits(first, first));
		/* Processes that share a table count as one mapping. */
		if (run->page_shift == PMD_SHIFT && hugetlb_pmd_shared(entry))
			run->flags |= VMVIEW_PAGE_SHARED;
	} else {
		return read_thp(first, index, max, span);
	}
	return max;
}

void span_read(struct vm_area_struct *vma, const struct slot *slot, pte_t *entry,
	       unsigned long addr, bool may_scatter, struct span *span)
{
	unsigned long max = (slot->end - addr) >> PAGE_SHIFT, pages;

	*span = (struct span){ .run = { .start = addr, .page_shift = slot->shift } };
	if (slot->shift == PAGE_SHIFT)
		pages = read_small(vma, entry, max, may_scatter, span);
	else
		pages = read_huge(vma, entry, max, span);
	span->run.end = addr + (pages << PAGE_SHIFT);
}
