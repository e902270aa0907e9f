// SPDX-License-Identifier: GPL-2.0
#include "model/changes.h"

#include "model/pages.h"

const char *change_name(enum change change)
{
	static const char *const names[CHANGES] = {
		[CHANGE_RESIDENT] = "resident", [CHANGE_COPIED] = "copied",
		[CHANGE_SWAPPED] = "swapped",	[CHANGE_SWAPPED_IN] = "swapped_in",
		[CHANGE_RELEASED] = "released",
	};

	return names[change];
}

const char *region_change_name(const struct region_change *change)
{
	return !change->before ? "came" : !change->after ? "went" : "changed";
}

/* Whether their common addresses mean the same bytes, however the bounds have moved. */
static bool same_mapping(const struct region *a, const struct region *b)
{
	if ((a->flags | b->flags) & VMVIEW_VMA_FILE)
		return region_same_file(a, b) && a->offset - a->start == b->offset - b->start;
	return a->path == b->path;
}

/* Both runs begin at the same address, and each is alike throughout. */
static enum change run_change(const struct run *old, const struct run *new)
{
	if (old->state >= VMVIEW_STATE_MIGRATING && old->state != VMVIEW_STATE_MARKER)
		return CHANGE_NONE;
	if (new->state == VMVIEW_STATE_SWAP)
		return old->state == VMVIEW_STATE_SWAP ? CHANGE_NONE : CHANGE_SWAPPED;
	if (new->state == VMVIEW_STATE_MIGRATING || new->state == STATE_UNKNOWN)
		return CHANGE_NONE;
	if (old->state == VMVIEW_STATE_SWAP)
		return run_is_resident(new) ? CHANGE_SWAPPED_IN : CHANGE_RELEASED;
	if (run_is_resident(old) != run_is_resident(new))
		return run_is_resident(new) ? CHANGE_RESIDENT : CHANGE_RELEASED;
	if (new->state != VMVIEW_STATE_ANON)
		return CHANGE_NONE;
	return old->state == VMVIEW_STATE_FILE || (old->frame != new->frame &&
						   old->frame != UNKNOWN &&new->frame != UNKNOWN) ?
		       CHANGE_COPIED :
		       CHANGE_NONE;
}

/* A space is NULL if this mapping is not in it. */
static struct run run_from(const struct space *space, struct range range)
{
	struct run run = { .start = range.start, .end = range.end };

	if (space) {
		struct page_cursor cursor = pages_begin(space, range);

		pages_next(&cursor, &run);
	}
	return run;
}

static void compare(struct changes *changes, const struct space *before, const struct space *after,
		    struct range range, struct region_change *row)
{
	while (range.start < range.end) {
		const struct run old = run_from(before, range), new = run_from(after, range);
		const struct range piece = { range.start, MIN(old.end, new.end) };
		const enum change change = run_change(&old, &new);

		stretches_add(changes->stretches, piece.start, piece.end, change);
		row->pages[change] += range_pages(piece);
		changes->pages[change] += range_pages(piece);
		range.start = piece.end;
	}
}

/* The first region of the space, from `*index` on, that is this same mapping in part. */
static const struct region *next_match(const struct space *space, const struct region *region,
				       unsigned int *index)
{
	for (; *index < space->regions->len && space_region(space, *index)->start < region->end;
	     (*index)++)
		if (same_mapping(region, space_region(space, *index)))
			return space_region(space, (*index)++);
	return NULL;
}

static struct region_change follow_back(struct changes *changes, const struct region *region)
{
	unsigned int index = space_region_index(changes->before, region->start);
	struct region_change row = { .after = region };
	struct range rest = { region->start, region->end };
	uint64_t widest = 0;

	for (const struct region *old; (old = next_match(changes->before, region, &index));) {
		const struct range common = region_clip(old, rest);

		compare(changes, NULL, changes->after, (struct range){ rest.start, common.start },
			&row);
		compare(changes, changes->before, changes->after, common, &row);
		rest.start = common.end;
		if (range_pages(common) > widest) {
			widest = range_pages(common);
			row.before = old;
		}
	}
	compare(changes, NULL, changes->after, rest, &row);
	return row;
}

/* What is no longer mapped counts against what is left of its region, if anything is. */
static void follow_forward(struct changes *changes, const struct region *region)
{
	unsigned int index = space_region_index(changes->after, region->start);
	struct region_change went = { .before = region }, *row = &went;
	struct range rest = { region->start, region->end };

	for (const struct region *new; (new = next_match(changes->after, region, &index));) {
		const struct range common = region_clip(new, rest);

		row = &g_array_index(changes->regions, struct region_change, index - 1);
		compare(changes, changes->before, NULL, (struct range){ rest.start, common.start },
			row);
		rest.start = common.end;
	}
	compare(changes, changes->before, NULL, rest, row);
	if (row == &went)
		g_array_append_val(changes->regions, went);
}

static bool is_news(const struct region_change *row)
{
	const struct region *a = row->before, *b = row->after;

	for (enum change change = CHANGE_RESIDENT; change < CHANGES; change++)
		if (row->pages[change])
			return true;
	return !a || !b || a->start != b->start || a->end != b->end ||
	       region_perms(a) != region_perms(b) || a->usage.rss != b->usage.rss ||
	       a->usage.swap != b->usage.swap;
}

static int row_compare(const void *first, const void *second)
{
	const struct region_change *a = first, *b = second;

	return ranges_compare(a->after ? a->after : a->before, b->after ? b->after : b->before);
}

struct changes *changes_new(const struct space *before, const struct space *after)
{
	struct changes *changes = g_new(struct changes, 1);
	unsigned int kept = 0;

	*changes = (struct changes){
		.before = before,
		.after = after,
		.frames_known = pages_have_frames(before) && pages_have_frames(after),
		.regions = g_array_new(false, false, sizeof(struct region_change)),
		.stretches = stretches_new(),
	};
	for (unsigned int i = 0; i < after->regions->len; i++) {
		const struct region_change row = follow_back(changes, space_region(after, i));

		g_array_append_val(changes->regions, row);
	}
	for (unsigned int i = 0; i < before->regions->len; i++)
		follow_forward(changes, space_region(before, i));
	array_for_each(const struct region_change, row, changes->regions)
		if (is_news(row))
			g_array_index(changes->regions, struct region_change, kept++) = *row;
	g_array_set_size(changes->regions, kept);
	g_array_sort(changes->regions, row_compare);
	g_array_sort(changes->stretches, ranges_compare);
	return changes;
}

void changes_free(struct changes *changes)
{
	g_array_unref(changes->regions);
	g_array_unref(changes->stretches);
	g_free(changes);
}
