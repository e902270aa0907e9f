// SPDX-License-Identifier: GPL-2.0
#include "compat.h"
#include "race.h"
#include "shmem.h"
#include "span.h"
#include "walk.h"

/* The tables, holes and VMAs that one hold of mmap_lock may cover. */
#define STEP_BUDGET 64

/* The most that one more span can lead to: the run before it, its own run, and its VMA. */
#define ROOM_NEEDED (2 * sizeof(struct vmview_run) + sizeof(struct vmview_vma) + VMA_NAME_MAX)

/* As in smaps, PSS is summed in fixed point and rounded once for each VMA. */
#define PSS_SHIFT 12

void walk_start(struct walk *walk, enum vmview_query kind, unsigned long start, unsigned long end)
{
	walk->kind = kind;
	walk->cursor = start & PAGE_MASK;
	walk->end = start < end ? PAGE_ALIGN(end) : 0;
	walk->reported = 0;
	walk->in_vma = false;
	walk->run.state = VMVIEW_STATE_ABSENT;
}

static void account(struct vmview_vma *vma, const struct span *span)
{
	const struct vmview_run *run = &span->run;
	struct vmview_usage *usage = &vma->usage;
	u64 bytes = run->end - run->start;

	if (run->state == VMVIEW_STATE_SWAP)
		usage->swap += bytes;
	if (!(span->counts & SPAN_RESIDENT))
		return;
	if (vma->flags & VMVIEW_VMA_HUGETLB) {
		usage->hugetlb += bytes;
		return;
	}

	usage->rss += bytes;
	if (run->mapcount > 1)
		usage->pss +=
			(bytes >> PAGE_SHIFT) * ((u32)(PAGE_SIZE << PSS_SHIFT) / run->mapcount);
	else
		usage->pss += bytes << PSS_SHIFT;
	if (!(run->flags & VMVIEW_PAGE_SHARED))
		usage->unshared += bytes;
	if (span->counts & SPAN_DIRTY)
		usage->dirty += bytes;
	if (span->counts & SPAN_REFERENCED)
		usage->referenced += bytes;
	if (span->counts & SPAN_ANON)
		usage->anon += bytes;
	if (run->page_shift > PAGE_SHIFT)
		usage->huge += bytes;
}

static void report_run(struct walk *walk, struct batch *batch)
{
	if (walk->run.state == VMVIEW_STATE_ABSENT)
		return;
	*(struct vmview_run *)batch_tail(batch) = walk->run;
	batch_commit(batch, VMVIEW_RECORD_RUN, sizeof(walk->run));
	walk->run.state = VMVIEW_STATE_ABSENT;
}

static bool extend_run(struct vmview_run *run, const struct vmview_run *next, bool may_scatter)
{
	u64 pages = (run->end - run->start) >> PAGE_SHIFT;

	if (run->state != next->state || run->end != next->start ||
	    run->mapcount != next->mapcount || run->page_shift != next->page_shift ||
	    ((run->flags ^ next->flags) & ~VMVIEW_PAGE_SCATTERED))
		return false;

	if (next->frame != run->frame + pages * span_frame_step(run)) {
		if (!may_scatter)
			return false;
		run->flags |= VMVIEW_PAGE_SCATTERED;
	}
	run->flags |= next->flags;
	run->end = next->end;
	return true;
}

static bool may_scatter(const struct walk *walk)
{
	return walk->kind != VMVIEW_QUERY_FRAMES;
}

static void take_span(struct walk *walk, const struct span *span, struct batch *batch)
{
	walk->cursor = span->run.end;
	if (span->run.state == VMVIEW_STATE_ABSENT)
		return;

	account(&walk->vma, span);
	if (walk->kind == VMVIEW_QUERY_TOTALS ||
	    extend_run(&walk->run, &span->run, may_scatter(walk)))
		return;
	report_run(walk, batch);
	walk->run = span->run;
}

/* Reports the swapped shmem pages behind empty entries, from the cursor towards @end. */
static void take_shmem_hole(struct walk *walk, struct vm_area_struct *vma, unsigned long end,
			    struct batch *batch)
{
	const unsigned long enough = min(end, walk->cursor + PMD_SIZE);
	struct span span;

	do {
		shmem_read_span(vma, walk->cursor, end, &span);
		take_span(walk, &span, batch);
	} while (walk->cursor < enough && batch_room(batch) >= ROOM_NEEDED);
}

/*
 * Unless the mapping is private and writable, smaps counts all of the file's swapped pages in its
 * range, even those that a marker or an earlier private copy hides.
 */
static void count_hidden_shmem(struct walk *walk, struct vm_area_struct *vma,
			       const struct vmview_run *run)
{
	struct span span;

	if (run->state == VMVIEW_STATE_FILE || (vma->vm_flags & (VM_SHARED | VM_WRITE)) == VM_WRITE)
		return;
	for (unsigned long addr = run->start; addr < run->end; addr = span.run.end) {
		shmem_read_span(vma, addr, run->end, &span);
		account(&walk->vma, &span);
	}
}

/* Moves the cursor over one table, huge entry or hole, or as far in it as the batch has room. */
static void step(struct walk *walk, struct vm_area_struct *vma, unsigned long limit,
		 struct batch *batch)
{
	const unsigned long start = walk->cursor;
	const bool shmem = shmem_may_be_swapped(vma);
	struct slot slot;
	struct span span;

	pgtable_lock(vma, start, limit, &slot);
	if (!slot.entries) {
		pgtable_unlock(&slot);
		if (shmem)
			take_shmem_hole(walk, vma, slot.end, batch);
		else
			walk->cursor = slot.end;
		return;
	}

	do {
		pte_t *entry = slot.entries + ((walk->cursor - start) >> slot.shift);

		span_read(vma, &slot, entry, walk->cursor, may_scatter(walk), &span);
		if (shmem && span.run.state == VMVIEW_STATE_ABSENT) {
			take_shmem_hole(walk, vma, span.run.end, batch);
			continue;
		}
		if (shmem)
			count_hidden_shmem(walk, vma, &span.run);
		take_span(walk, &span, batch);
	} while (walk->cursor < slot.end && batch_room(batch) >= ROOM_NEEDED);
	pgtable_unlock(&slot);
}

static void open_vma(struct walk *walk, struct vm_area_struct *vma)
{
	/* It may have merged with one that is already reported. */
	vma_describe(vma, max(vma->vm_start, walk->reported), &walk->vma);
	vma_find_name(vma, &walk->name);
	walk->cursor = max(walk->cursor, vma->vm_start);
	walk->in_vma = true;
}

static void report_vma(struct walk *walk, unsigned long end, struct batch *batch)
{
	const struct vma_name *name = &walk->name;
	size_t length = name->flags & VMVIEW_VMA_SAME_NAME ? 0 : name->length;
	struct vmview_vma *record;

	report_run(walk, batch);
	record = batch_tail(batch);
	*record = walk->vma;
	record->end = end;
	record->flags |= name->flags;
	record->usage.pss >>= PSS_SHIFT;
	batch_commit(batch, VMVIEW_RECORD_VMA,
		     sizeof(*record) + batch_put_string(record->name, name->text, length));
	walk->reported = end;
	walk->in_vma = false;
}

static bool should_pause(struct mm_struct *mm, unsigned int steps, const struct batch *batch)
{
	return steps >= STEP_BUDGET || batch_room(batch) < ROOM_NEEDED ||
	       mmap_lock_is_contended(mm) || race_chance();
}

/* Goes on to the VMA's end. Returns true if it is time to drop the lock, there or sooner. */
static bool cross_vma(struct walk *walk, struct vm_area_struct *vma, unsigned int *steps,
		      struct batch *batch)
{
	unsigned long limit = min(vma->vm_end, walk->end);
	bool pause;

	if (pgtable_hold(vma))
		return true;
	if (!walk->in_vma)
		open_vma(walk, vma);
	do {
		if (walk->kind == VMVIEW_QUERY_LAYOUT)
			walk->cursor = limit;
		else
			step(walk, vma, limit, batch);
		if (walk->cursor == limit)
			report_vma(walk, vma->vm_end, batch);
		pause = should_pause(vma->vm_mm, ++*steps, batch);
	} while (walk->in_vma && !pause);
	pgtable_release(vma);
	return pause;
}

bool walk_continue(struct walk *walk, struct mm_struct *mm, struct batch *batch)
{
	VMA_ITERATOR(vmi, mm, walk->cursor);
	struct vm_area_struct *vma;
	unsigned int steps = 0;

	if (walk->cursor >= walk->end)
		return true;

	walk->name.file = NULL;
	vma = compat_vma_find(&vmi, walk->end);
	/* A VMA that was replaced while the lock was dropped is reported as far as it was seen. */
	if (walk->in_vma && !(vma && vma_continues(vma, walk->cursor, &walk->vma))) {
		race_count(RACE_VMA_REPLACED);
		report_vma(walk, walk->cursor, batch);
	}

	for (; vma; vma = compat_vma_find(&vmi, walk->end)) {
		if (cross_vma(walk, vma, &steps, batch))
			return false;
	}
	return true;
}
