// SPDX-License-Identifier: GPL-2.0
/*
 * Entries change under mmap_lock's read side (faults, reclaim, THP splits), so each level is read
 * once into a local and the descent goes on from that copy. RCU keeps a PTE table alive after
 * khugepaged or MADV_DONTNEED has unhooked it.
 *
 * Lock order: mmap_lock, i_mmap_rwsem (shared hugetlb only), RCU, the table's spinlock.
 */
#include <linux/hugetlb.h>
#include <linux/io.h>

#include "arch_x86.h"
#include "pgtable.h"
#include "race.h"

static void end_after(struct slot *slot, unsigned long addr, unsigned int shift,
		      unsigned long entries)
{
	slot->end = min(slot->end, ((addr >> shift) + entries) << shift);
}

/* A hole reaches over all the empty entries that follow in the same table. */
static void found_hole(struct slot *slot, const void *entry, unsigned long addr, unsigned int shift)
{
	unsigned long in_table = PTRS_PER_PTE - (addr >> shift) % PTRS_PER_PTE;
	unsigned long wanted = ((slot->end - 1) >> shift) - (addr >> shift) + 1;
	unsigned long more =
		pgtable_count_empty((const pte_t *)entry + 1, min(in_table, wanted) - 1);

	slot->entries = NULL;
	slot->shift = shift;
	end_after(slot, addr, shift, 1 + more);
}

static void found_huge(struct slot *slot, void *entry, spinlock_t *lock, unsigned long addr,
		       unsigned int shift)
{
	slot->entries = entry;
	slot->anchor = entry;
	slot->lock = lock;
	slot->shift = shift;
	end_after(slot, addr, shift, 1);
}

static void find_in_pmd(struct mm_struct *mm, pmd_t *entry, unsigned long addr, struct slot *slot)
{
	pmd_t pmd = READ_ONCE(*entry);

	slot->path[slot->depth++] = pmd_val(pmd);
	if (!pmd_none(pmd) && (!pmd_present(pmd) || pmd_leaf(pmd))) {
		found_huge(slot, entry, pmd_lockptr(mm, entry), addr, PMD_SHIFT);
	} else if (pmd_none(pmd) || pmd_bad(pmd)) {
		found_hole(slot, entry, addr, PMD_SHIFT);
	} else {
		slot->entries = pte_offset_kernel(&pmd, addr);
		slot->anchor = (pte_t *)entry;
		slot->lock = pte_lockptr(mm, &pmd);
		slot->shift = PAGE_SHIFT;
		end_after(slot, addr, PMD_SHIFT, 1);
	}
}

static void find_in_pud(struct mm_struct *mm, pud_t *entry, unsigned long addr, struct slot *slot)
{
	pud_t pud = READ_ONCE(*entry);

	slot->path[slot->depth++] = pud_val(pud);
	if (!pud_none(pud) && (!pud_present(pud) || pud_leaf(pud)))
		found_huge(slot, entry, pud_lockptr(mm, entry), addr, PUD_SHIFT);
	else if (pud_none(pud) || pud_bad(pud))
		found_hole(slot, entry, addr, PUD_SHIFT);
	else
		find_in_pmd(mm, pmd_offset(&pud, addr), addr, slot);
}

static void find_in_p4d(struct mm_struct *mm, p4d_t *entry, unsigned long addr, struct slot *slot)
{
	p4d_t p4d = READ_ONCE(*entry);

	slot->path[slot->depth++] = p4d_val(p4d);
	if (p4d_none(p4d) || p4d_bad(p4d))
		found_hole(slot, entry, addr, P4D_SHIFT);
	else
		find_in_pud(mm, pud_offset(&p4d, addr), addr, slot);
}

void pgtable_find(struct mm_struct *mm, unsigned long addr, unsigned long limit, struct slot *slot)
{
	pgd_t *entry = pgd_offset(mm, addr);
	pgd_t pgd;

	slot->end = limit;
	slot->depth = 0;
	if (mm_p4d_folded(mm)) {
		find_in_p4d(mm, p4d_offset(entry, addr), addr, slot);
		return;
	}

	pgd = READ_ONCE(*entry);
	slot->path[slot->depth++] = pgd_val(pgd);
	if (pgd_none(pgd) || pgd_bad(pgd))
		found_hole(slot, entry, addr, PGDIR_SHIFT);
	else
		find_in_p4d(mm, p4d_offset(&pgd, addr), addr, slot);
}

bool pgtable_slot_stands(const struct slot *slot)
{
	return arch_same_entry(pte_val(ptep_get(slot->anchor)), slot->path[slot->depth - 1]);
}

/* Another process can unhook a shared PMD table without our mmap_lock, but not without this. */
static struct address_space *table_sharers(struct vm_area_struct *vma)
{
	return (vma->vm_flags & VM_HUGETLB) && (vma->vm_flags & VM_MAYSHARE) ?
		       vma->vm_file->f_mapping :
		       NULL;
}

int pgtable_hold(struct vm_area_struct *vma)
{
	struct address_space *sharers = table_sharers(vma);

	if (!sharers)
		return 0;
	if (down_read_killable(&sharers->i_mmap_rwsem)) {
		race_count(RACE_KILLED_WAITING);
		return -EINTR;
	}
	race_sleep();
	return 0;
}

void pgtable_release(struct vm_area_struct *vma)
{
	if (table_sharers(vma))
		i_mmap_unlock_read(table_sharers(vma));
}

void pgtable_lock(struct vm_area_struct *vma, unsigned long addr, unsigned long limit,
		  struct slot *slot) __acquires(RCU) __acquires(slot->lock)
{
	rcu_read_lock();
	for (;;) {
		pgtable_find(vma->vm_mm, addr, limit, slot);
		if (!slot->entries) {
			__acquire(slot->lock); /* a hole has no lock; this is for sparse */
			return;
		}
		race_spin();
		spin_lock(slot->lock);
		if (pgtable_slot_stands(slot))
			return;
		spin_unlock(slot->lock);
		race_count(RACE_TABLE_RETRY);
	}
}

void pgtable_unlock(struct slot *slot) __releases(slot->lock) __releases(RCU)
{
	if (slot->entries)
		spin_unlock(slot->lock);
	else
		__release(slot->lock);
	rcu_read_unlock();
}

int pgtable_translate(struct mm_struct *mm, unsigned long addr, struct vmview_translation *record)
{
	struct vm_area_struct *vma = vma_lookup(mm, addr);
	pgd_t *root = arch_user_root(mm);
	struct slot slot;

	*record =
		(struct vmview_translation){ .root = virt_to_phys(root), .levels = arch_levels() };
	if (!vma)
		return 0;
	if (pgtable_hold(vma))
		return -EINTR;

	addr &= PAGE_MASK;
	pgtable_lock(vma, addr, addr + PAGE_SIZE, &slot);
	if (slot.shift == PAGE_SHIFT)
		slot.path[slot.depth++] = pte_val(ptep_get(slot.entries));
	if (slot.path[0])
		slot.path[0] = pgd_val(READ_ONCE(root[pgd_index(addr)]));
	pgtable_unlock(&slot);
	pgtable_release(vma);

	record->depth = slot.depth;
	memcpy(record->entries, slot.path, slot.depth * sizeof(*slot.path));
	return 0;
}
