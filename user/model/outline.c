// SPDX-License-Identifier: GPL-2.0
#include "model/outline.h"

#include "model/pages.h"

/* The largest part with the region's own role. */
static const struct part *main_part(const struct region *region)
{
	const struct part *best = NULL;

	for (const struct part *part = region->parts; part < region->parts + region->part_count;
	     part++)
		if (part->role == region->role &&
		    (!best || part->end - part->start > best->end - best->start))
			best = part;
	return best ? best : region->parts;
}

struct row outline_region(const struct space *space, unsigned int index)
{
	const struct region *region = space_region(space, index);

	return (struct row){
		.range = { region->start, region->end },
		.size = region->end - region->start,
		.usage = region->usage,
		.first = index,
		.count = 1,
		.part = main_part(region),
		.perms = region_perms(region),
	};
}

bool region_is_mmap(const struct region *region)
{
	return !(region->object && region->object->kind == OBJECT_EXECUTABLE) &&
	       g_strcmp0(region->path, "[heap]") && g_strcmp0(region->path, "[stack]") &&
	       g_strcmp0(region->path, "[vsyscall]");
}

/* The pages must account for the region exactly, or the rows would not add up to the totals. */
static bool can_split(const struct space *space, const struct region *region)
{
	struct vmview_usage usage;

	if (region->part_count < 2 || (region->flags & VMVIEW_VMA_FILE))
		return false;
	usage = pages_usage(space, (struct range){ region->start, region->end });
	return usage.rss == region->usage.rss && usage.unshared == region->usage.unshared &&
	       usage.swap == region->usage.swap;
}

void outline_parts(const struct space *space, unsigned int index, GArray *rows)
{
	const struct region *region = space_region(space, index);
	struct row row = outline_region(space, index);

	if (!can_split(space, region)) {
		g_array_append_val(rows, row);
		return;
	}
	/* A page goes to the part that holds its first byte. */
	for (row.part = region->parts; row.part < region->parts + region->part_count; row.part++) {
		row.range = (struct range){ page_up(row.part->start), page_up(row.part->end) };
		row.size = row.range.end - row.range.start;
		row.usage = pages_usage(space, row.range);
		if (row.size)
			g_array_append_val(rows, row);
	}
}

static bool is_threads(enum role role)
{
	return role == ROLE_STACK || role == ROLE_GUARD || role == ROLE_TLS;
}

/* How a row would take in the next region, or ROW_ONE if it would not. */
static enum row_kind joined_kind(const struct space *space, const struct row *row,
				 const struct region *next, enum fold fold)
{
	const struct region *last = space_region(space, row->first + row->count - 1);

	if (fold >= FOLD_MMAP && region_is_mmap(last) && region_is_mmap(next))
		return ROW_MMAP;
	if (fold == FOLD_ALL && last->role == next->role)
		return ROW_LIKE;
	if (fold == FOLD_ALL && last->object && last->object == next->object)
		return ROW_OBJECT;
	if (!region_is_mmap(last) || !region_is_mmap(next))
		return ROW_ONE;
	if (last->role == ROLE_VDSO && next->role == ROLE_VDSO)
		return ROW_LIKE;
	if (last->object || next->object)
		return last->object == next->object ? ROW_OBJECT : ROW_ONE;
	return last->role == next->role || (is_threads(last->role) && is_threads(next->role)) ?
		       ROW_LIKE :
		       ROW_ONE;
}

static void row_absorb(struct row *row, const struct row *next, enum row_kind kind)
{
	if (next->size > row->size)
		row->part = next->part;
	if (row->perms != next->perms)
		row->perms = "mix";
	row->kind = MAX(row->kind, kind);
	row->range.end = next->range.end;
	row->size += next->size;
	row->count++;
	usage_add(&row->usage, &next->usage);
}

static void add_folded(const struct space *space, unsigned int index, enum fold fold, GArray *rows)
{
	struct row *last = rows->len ? &g_array_index(rows, struct row, rows->len - 1) : NULL;
	const enum row_kind kind =
		last ? joined_kind(space, last, space_region(space, index), fold) : ROW_ONE;
	const struct row row = outline_region(space, index);

	if (kind == ROW_ONE)
		g_array_append_val(rows, row);
	else
		row_absorb(last, &row, kind);
}

GArray *outline_fit(const struct space *space, unsigned int limit, enum fold *fold)
{
	GArray *rows = g_array_new(false, false, sizeof(struct row));

	for (*fold = FOLD_PARTS;; (*fold)++) {
		const bool last_resort = *fold == FOLD_ALL;

		g_array_set_size(rows, 0);
		for (unsigned int i = 0;
		     i < space->regions->len && (rows->len <= limit || last_resort); i++) {
			if (*fold == FOLD_PARTS)
				outline_parts(space, i, rows);
			else
				add_folded(space, i, *fold, rows);
		}
		if (rows->len <= limit || last_resort)
			return rows;
	}
}
