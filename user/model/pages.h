/* SPDX-License-Identifier: GPL-2.0 */
/* Questions about the runs of pages in an address space. */
#ifndef MODEL_PAGES_H
#define MODEL_PAGES_H

#include "model/space.h"

/* What a page costs its process: one letter of the alphabet that every picture uses. */
enum page_kind {
	PAGE_NONE,
	PAGE_PRIVATE,
	PAGE_COW,
	PAGE_FILE,
	PAGE_ZERO,
	PAGE_SWAP,
	PAGE_OTHER,
	PAGE_UNKNOWN,
	PAGE_KINDS,
};

/* NULL for STATE_UNKNOWN. */
const char *state_name(unsigned int state);

enum page_kind run_kind(const struct run *run);

/* Whether the pages count as RSS, or as hugetlb. */
static inline bool run_is_resident(const struct run *run)
{
	return run->state == VMVIEW_STATE_ANON || run->state == VMVIEW_STATE_FILE;
}

/* Whether the entry names a frame now. */
bool run_has_frame(const struct run *run);
/* The frame of the 4 KiB at this address, or UNKNOWN. */
uint64_t run_frame_at(const struct run *run, uint64_t address);

/* Appends a run, or lengthens the last one if it is alike and starts at or above `floor`. */
void pages_append(struct space *space, const struct run *run, uint64_t floor, bool keep_frames);

/* Steps through a range with no gaps: absent pages come as runs too. */
struct page_cursor {
	const struct run *next, *last;
	uint64_t address, end;
};

struct page_cursor pages_begin(const struct space *space, struct range range);
bool pages_next(struct page_cursor *cursor, struct run *run);
/* The run of the one page at this address. */
struct run pages_at(const struct space *space, uint64_t address);

/* False if the source hid them. */
bool pages_have_frames(const struct space *space);
/* Adds the range's pages to the count for each kind. */
void pages_count(const struct space *space, struct range range, uint64_t counts[PAGE_KINDS]);
/* The kind that stands for these pages in a picture: the commonest that is not PAGE_NONE. */
enum page_kind pages_dominant(const uint64_t counts[PAGE_KINDS]);
/* rss, pss, unshared, anon and swap of some pages, worked out from their runs. */
struct vmview_usage pages_usage(const struct space *space, struct range range);

#endif
