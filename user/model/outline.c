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
		.members = 1,
		.part = main_part(region),
		.perms = region_perms(region),
	};
}

const char *object_label(const struct object *object)
{
	if (g_str_has_prefix(object->name, "ld-linux"))
		return "ld.so";
	return g_str_equal(object->name, "libc.so.6") ? "libc" : object->name;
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

/*
 * A page goes to the part that holds its first byte, except that TLS is what brought a page in
 * when it shares one with anything but a stack.
 */
static uint64_t part_boundary(const struct region *region, const struct part *part)
{
	if (part == region->parts + region->part_count)
		return region->end;
	if (part > region->parts && part->role == ROLE_TLS && part[-1].role != ROLE_STACK)
		return MAX(page_down(part->start), page_up(part[-1].start));
	return page_up(part->start);
}

void outline_parts(const struct space *space, unsigned int index, GArray *rows)
{
	const struct region *region = space_region(space, index);
	struct row row = outline_region(space, index);

	if (!can_split(space, region)) {
		g_array_append_val(rows, row);
		return;
	}
	for (row.part = region->parts; row.part < region->parts + region->part_count; row.part++) {
		row.range = (struct range){ part_boundary(region, row.part),
					    part_boundary(region, row.part + 1) };
		row.size = row.range.end - row.range.start;
		row.usage = pages_usage(space, row.range);
		if (row.size)
			g_array_append_val(rows, row);
	}
}

/* Whether a part only serves the stack or the arena beside it. */
static bool is_attendant(const struct part *part)
{
	return part->role == ROLE_GUARD || part->role == ROLE_TLS ||
	       (part->role == ROLE_RESERVED && part->name);
}

static bool is_threads(enum role role)
{
	return role == ROLE_STACK || role == ROLE_GUARD || role == ROLE_TLS;
}

static bool is_unnamed(const struct part *part)
{
	return !part->name && (part->role == ROLE_ANON || part->role == ROLE_RESERVED);
}

/* `below` is what a row mostly is, and `above` comes next. */
static bool are_alike(const struct part *below, const struct part *above, enum fold fold)
{
	if (below->role == ROLE_HEAP && above->role == ROLE_RESERVED)
		return above->name;
	if (below->role == ROLE_TLS && above->role == ROLE_ANON)
		return above->guess;
	if (is_threads(below->role) && is_threads(above->role)) {
		if (above->role == ROLE_TLS)
			return below->name == above->name;
		return below->role == ROLE_GUARD ||
		       (fold > FOLD_GROUPS && below->role == ROLE_STACK);
	}
	if (fold == FOLD_GROUPS)
		return below->role == above->role &&
		       (below->role == ROLE_FILE || below->role == ROLE_VDSO);
	return (below->role == above->role && below->name == above->name) ||
	       (is_unnamed(below) && is_unnamed(above));
}

const struct object *row_object(const struct space *space, const struct row *row)
{
	const struct object *object = space_region(space, row->first)->object;

	return object && object->kind != OBJECT_VDSO && row->range.start < object->end ? object :
											 NULL;
}

/* How a row would take in the next one, or ROW_ONE if it would not. */
static enum row_kind joined_kind(const struct space *space, const struct row *row,
				 const struct row *next, enum fold fold)
{
	const struct region *below = space_region(space, row->first + row->count - 1);
	const struct region *above = space_region(space, next->first);
	const struct object *object = row_object(space, row);
	const bool both_mmap = region_is_mmap(below) && region_is_mmap(above);

	if (fold >= FOLD_MMAP && both_mmap)
		return ROW_MMAP;
	if (fold == FOLD_ALL && below->role == above->role)
		return ROW_LIKE;
	if (object != row_object(space, next) || !(both_mmap || (object && fold == FOLD_ALL)))
		return ROW_ONE;
	if (object)
		return fold > FOLD_GROUPS || object->kind == OBJECT_INTERPRETER ? ROW_OBJECT :
										  ROW_ONE;
	return are_alike(row->part, next->part, fold) ? ROW_LIKE : ROW_ONE;
}

static bool stands_for_row(const struct part *part, const struct part *present)
{
	if (present->role == ROLE_GUARD || is_attendant(part))
		return present->role == ROLE_GUARD;
	if (present->role != part->role)
		return present->role == ROLE_RESERVED;
	return part->end - part->start > present->end - present->start;
}

static void row_absorb(struct row *row, const struct row *next, enum row_kind kind)
{
	if (!is_attendant(next->part) && !is_attendant(row->part))
		row->members++;
	if (stands_for_row(next->part, row->part))
		row->part = next->part;
	if (row->perms != next->perms)
		row->perms = "mix";
	row->kind = MAX(row->kind, kind);
	row->range.end = next->range.end;
	row->size += next->size;
	row->count = next->first + 1 - row->first;
	usage_add(&row->usage, &next->usage);
}

/* Appends a region's rows, each to the row before it if the fold allows. */
static void add_folded(const struct space *space, unsigned int index, enum fold fold, GArray *rows)
{
	unsigned int kept = rows->len;

	outline_parts(space, index, rows);
	for (unsigned int i = kept; i < rows->len; i++) {
		struct row *all = (struct row *)rows->data;
		const enum row_kind kind =
			kept && fold > FOLD_PARTS ?
				joined_kind(space, &all[kept - 1], &all[i], fold) :
				ROW_ONE;

		if (kind == ROW_ONE)
			all[kept++] = all[i];
		else
			row_absorb(&all[kept - 1], &all[i], kind);
	}
	g_array_set_size(rows, kept);
}

GArray *outline_fit(const struct space *space, unsigned int limit, enum fold *fold)
{
	GArray *rows = g_array_new(false, false, sizeof(struct row));

	for (*fold = FOLD_PARTS;; (*fold)++) {
		/* A long list of libraries and blocks says less than their sums by purpose. */
		const unsigned int most = *fold == FOLD_ALL	   ? UINT_MAX :
					  *fold == FOLD_NEIGHBOURS ? limit * 5 / 6 :
								     limit;

		g_array_set_size(rows, 0);
		for (unsigned int i = 0; i < space->regions->len && rows->len <= most; i++)
			add_folded(space, i, *fold, rows);
		if (rows->len <= most)
			return rows;
	}
}
