// SPDX-License-Identifier: GPL-2.0
#include "model/pages.h"

/* PSS is summed in fixed point, as the kernel does. */
#define PSS_FRACTION_BITS 12

const char *state_name(unsigned int state)
{
	static const char *const names[] = {
		[VMVIEW_STATE_ABSENT] = "absent", [VMVIEW_STATE_ANON] = "anon",
		[VMVIEW_STATE_FILE] = "file",	  [VMVIEW_STATE_ZERO] = "zero",
		[VMVIEW_STATE_SWAP] = "swap",	  [VMVIEW_STATE_MIGRATING] = "migrating",
		[VMVIEW_STATE_MARKER] = "marker", [VMVIEW_STATE_DEVICE] = "device",
	};

	return state < G_N_ELEMENTS(names) ? names[state] : NULL;
}

enum page_kind run_kind(const struct run *run)
{
	switch (run->state) {
	case VMVIEW_STATE_ABSENT:
		return PAGE_NONE;
	case VMVIEW_STATE_ANON:
		return run->flags & (VMVIEW_PAGE_SHARED | VMVIEW_PAGE_KSM) ? PAGE_COW :
									     PAGE_PRIVATE;
	case VMVIEW_STATE_FILE:
		return PAGE_FILE;
	case VMVIEW_STATE_ZERO:
		return PAGE_ZERO;
	case VMVIEW_STATE_SWAP:
		return PAGE_SWAP;
	case STATE_UNKNOWN:
		return PAGE_UNKNOWN;
	default:
		return PAGE_OTHER;
	}
}

bool run_has_frame(const struct run *run)
{
	return run_is_resident(run) || run->state == VMVIEW_STATE_ZERO ||
	       run->state == VMVIEW_STATE_DEVICE;
}

uint64_t run_frame_at(const struct run *run, uint64_t address)
{
	const uint64_t page = (address - run->start) >> PAGE_BITS;

	if (!run_has_frame(run) || (page && (run->flags & VMVIEW_PAGE_SCATTERED)))
		return UNKNOWN;
	if (run->state == VMVIEW_STATE_ZERO && run->page_shift <= PAGE_BITS)
		return run->frame;
	return figure_add(run->frame, page);
}

void pages_append(struct space *space, const struct run *run, uint64_t floor, bool keep_frames)
{
	GArray *runs = space->runs;
	struct run *last = runs->len ? &g_array_index(runs, struct run, runs->len - 1) : NULL;

	if (last && last->end == run->start && last->start >= floor && last->state == run->state &&
	    (last->flags & ~VMVIEW_PAGE_SCATTERED) == run->flags && last->known == run->known &&
	    last->mapcount == run->mapcount && last->page_shift == run->page_shift) {
		const bool follows = run_frame_at(last, run->start) == run->frame;

		if (follows || !keep_frames) {
			last->flags |= follows ? 0 : VMVIEW_PAGE_SCATTERED;
			last->end = run->end;
			return;
		}
	}
	g_array_append_val(runs, *run);
}

struct page_cursor pages_begin(const struct space *space, struct range range)
{
	const struct run *runs = (const struct run *)space->runs->data;
	const unsigned int count = space->runs->len;

	if (!count)
		return (struct page_cursor){ NULL, NULL, range.start, range.end };
	return (struct page_cursor){ runs + ranges_first_above(runs, count, sizeof(*runs),
							       range.start),
				     runs + count, range.start, range.end };
}

bool pages_next(struct page_cursor *cursor, struct run *run)
{
	const struct run *next = cursor->next != cursor->last ? cursor->next : NULL;

	if (cursor->address >= cursor->end)
		return false;
	if (next && next->start <= cursor->address) {
		*run = *next;
		if (next->start < cursor->address)
			run->frame = run_frame_at(next, cursor->address);
		cursor->next++;
	} else {
		*run = (struct run){ .end = next ? next->start : cursor->end, .frame = UNKNOWN };
	}
	run->start = cursor->address;
	run->end = MIN(run->end, cursor->end);
	cursor->address = run->end;
	return true;
}

struct run pages_at(const struct space *space, uint64_t address)
{
	const struct range page = { page_down(address), page_down(address) + PAGE_BYTES };
	struct page_cursor cursor = pages_begin(space, page);
	struct run run = { .start = page.start, .end = page.end, .frame = UNKNOWN };

	pages_next(&cursor, &run);
	return run;
}

bool pages_have_frames(const struct space *space)
{
	array_for_each(const struct run, run, space->runs)
		if (run_is_resident(run))
			return run->frame != UNKNOWN;
	return true;
}

void pages_count(const struct space *space, struct range range, uint64_t counts[PAGE_KINDS])
{
	struct page_cursor cursor = pages_begin(space, range);
	struct run run;

	while (pages_next(&cursor, &run))
		counts[run_kind(&run)] += (run.end - run.start) >> PAGE_BITS;
}

enum page_kind pages_dominant(const uint64_t counts[PAGE_KINDS])
{
	enum page_kind best = PAGE_PRIVATE;

	for (enum page_kind kind = best; kind < PAGE_KINDS; kind++)
		if (counts[kind] > counts[best])
			best = kind;
	return counts[best] ? best : PAGE_NONE;
}

struct vmview_usage pages_usage(const struct space *space, struct range range)
{
	struct page_cursor cursor = pages_begin(space, range);
	struct vmview_usage usage = USAGE_UNKNOWN;
	uint64_t shares = 0;
	struct run run;

	usage.rss = usage.unshared = usage.anon = usage.swap = usage.hugetlb = 0;
	while (pages_next(&cursor, &run)) {
		const uint64_t bytes = run.end - run.start;

		if (run.state == STATE_UNKNOWN || run.state == VMVIEW_STATE_MIGRATING)
			return USAGE_UNKNOWN;
		if (run.state == VMVIEW_STATE_SWAP)
			usage.swap += bytes;
		if (!run_is_resident(&run))
			continue;
		usage.rss += bytes;
		usage.anon += run.state == VMVIEW_STATE_ANON ? bytes : 0;
		usage.unshared += run.flags & VMVIEW_PAGE_SHARED ? 0 : bytes;
		shares = figure_add(shares, run.mapcount ?
						    (bytes << PSS_FRACTION_BITS) / run.mapcount :
						    UNKNOWN);
	}
	usage.pss = shares == UNKNOWN ? UNKNOWN : shares >> PSS_FRACTION_BITS;
	return usage;
}
