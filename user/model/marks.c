// SPDX-License-Identifier: GPL-2.0
#include "model/marks.h"

GArray *marks_new(void)
{
	return g_array_new(false, false, sizeof(struct part));
}

void marks_add(GArray *marks, struct part part)
{
	part.name = intern(part.name);
	if (part.start < part.end)
		g_array_append_val(marks, part);
}

/* Returns the first mark that reaches beyond the region. */
static const struct part *region_merge(struct region *region, const struct part *mark,
				       const struct part *marks_end, enum marks_reach reach)
{
	GArray *parts = marks_new();
	const struct part *old = region->parts;
	struct part piece;

	for (uint64_t at = region->start; at < region->end; at = piece.end) {
		const bool open = reach == MARKS_ANYWHERE || old->role == ROLE_ANON ||
				  old->role == ROLE_RESERVED;

		while (mark < marks_end && mark->end <= at)
			mark++;
		piece = *old;
		if (open && mark < marks_end && mark->start <= at)
			piece = *mark;
		else if (open && mark < marks_end)
			piece.end = MIN(piece.end, mark->start);
		piece.start = at;
		piece.end = MIN(piece.end, reach == MARKS_ANYWHERE ? region->end : old->end);
		g_array_append_val(parts, piece);
		while (piece.end < region->end && old->end <= piece.end)
			old++;
	}
	g_free(region->parts);
	region->part_count = parts->len;
	region->parts = (struct part *)g_array_free(parts, false);
	/* This changes no part, but works out the region's role afresh. */
	region_mark(region, &piece);
	while (mark < marks_end && mark->end <= region->end)
		mark++;
	return mark;
}

void marks_apply(GArray *marks, struct space *space, enum marks_reach reach)
{
	const struct part *mark = (const struct part *)marks->data;
	uint64_t done = 0;

	if (!marks->len)
		return;
	g_array_sort(marks, ranges_compare);
	for (const struct part *end = mark + marks->len; mark < end;) {
		const unsigned int index = space_region_index(space, MAX(mark->start, done));

		if (index == space->regions->len)
			break;
		mark = region_merge(space_region(space, index), mark, end, reach);
		done = space_region(space, index)->end;
	}
}

/* The kernel shows a name given through prctl as "[anon:NAME]" or "[anon_shmem:NAME]". */
static void name_from_prctl(struct region *region)
{
	const char *colon = region->path && !strncmp(region->path, "[anon", strlen("[anon")) ?
				    strchr(region->path, ':') :
				    NULL;
	g_autofree char *name = colon && colon[1] ? g_strndup(colon + 1, strlen(colon) - 2) : NULL;

	for (unsigned int i = 0;
	     name && *g_strstrip(name) && !region->object && i < region->part_count; i++)
		region->parts[i].name = intern(name);
}

void marks_from_prctl(struct space *space)
{
	for (unsigned int i = 0; i < space->regions->len; i++)
		name_from_prctl(space_region(space, i));
}
