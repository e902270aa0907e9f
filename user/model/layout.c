// SPDX-License-Identifier: GPL-2.0
#include "model/layout.h"

#define RECENT_MAX 1024

struct mapping {
	uint64_t time;
	struct region region;
};

struct layout *layout_new(struct space *space)
{
	struct layout *layout = g_new0(struct layout, 1);

	layout->space = space;
	layout->origins = origins_new();
	origins_adopt(layout->origins, space);
	layout->unnamed = RANGE_ALL;
	layout->users = 1;
	return layout;
}

struct layout *layout_share(struct layout *layout)
{
	layout->users++;
	return layout;
}

struct layout *layout_copy(const struct layout *layout)
{
	struct space *space = space_new();
	struct layout *copy = layout_new(space);

	space->process = layout->space->process;
	for (unsigned int i = 0; i < layout->space->regions->len; i++)
		space_add_region(space, space_region(layout->space, i));
	origins_free(copy->origins);
	copy->origins = origins_copy(layout->origins);
	return copy;
}

void layout_release(struct layout *layout)
{
	if (--layout->users)
		return;
	g_queue_clear_full(&layout->recent, g_free);
	origins_free(layout->origins);
	space_free(layout->space);
	g_free(layout);
}

static struct region region_within(struct region region, struct range range)
{
	if (region.start < range.start) {
		if (region.flags & VMVIEW_VMA_FILE)
			region.offset += range.start - region.start;
		region.start = range.start;
	}
	region.end = MIN(region.end, range.end);
	return region;
}

static void range_clear(struct layout *layout, struct range range)
{
	struct space *space = layout->space;
	const unsigned int first = space_region_index(space, range.start);
	const bool clean = layout->unnamed.start >= layout->unnamed.end;
	struct region below, above;
	unsigned int end = first;

	layout->unnamed.start = clean ? range.start : MIN(layout->unnamed.start, range.start);
	layout->unnamed.end = clean ? range.end : MAX(layout->unnamed.end, range.end);
	while (end < space->regions->len && space_region(space, end)->start < range.end)
		end++;
	if (end == first)
		return;
	below = region_within(*space_region(space, first), (struct range){ 0, range.start });
	above = region_within(*space_region(space, end - 1),
			      (struct range){ range.end, UINT64_MAX });
	g_ptr_array_remove_range(space->regions, first, end - first);
	if (below.start < below.end)
		space_add_region(space, &below);
	if (above.start < above.end)
		space_add_region(space, &above);
}

void layout_map(struct layout *layout, const struct region *region, uint64_t time)
{
	const struct mapping mapping = { time, *region };

	range_clear(layout, (struct range){ region->start, region->end });
	space_add_region(layout->space, &mapping.region);
	g_queue_push_head(&layout->recent, g_memdup2(&mapping, sizeof(mapping)));
	if (layout->recent.length > RECENT_MAX)
		g_free(g_queue_pop_tail(&layout->recent));
}

void layout_unmap(struct layout *layout, struct range range, uint64_t began)
{
	const GList *oldest = NULL;

	if (range.start >= range.end)
		return;
	range_clear(layout, range);
	for (const GList *link = layout->recent.head;
	     link && ((const struct mapping *)link->data)->time > began; link = link->next)
		oldest = link;
	for (const GList *link = oldest; link; link = link->prev) {
		const struct region part =
			region_within(((const struct mapping *)link->data)->region, range);

		if (part.start < part.end) {
			range_clear(layout, (struct range){ part.start, part.end });
			space_add_region(layout->space, &part);
		}
	}
}
