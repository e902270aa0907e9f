// SPDX-License-Identifier: GPL-2.0
#include "model/sections.h"

#include <elf.h>

#include "model/pages.h"

struct presence sections_presence(const struct space *space, struct range range)
{
	struct page_cursor cursor =
		pages_begin(space, (struct range){ page_down(range.start), page_up(range.end) });
	struct presence presence = { 0 };
	struct run run;

	while (pages_next(&cursor, &run)) {
		const uint64_t bytes = MIN(run.end, range.end) - MAX(run.start, range.start);

		if (run.state == STATE_UNKNOWN)
			return (struct presence){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
		if (run.state == VMVIEW_STATE_SWAP)
			presence.swap += bytes;
		if (!run_is_resident(&run))
			continue;
		presence.resident += bytes;
		presence.dirty += run.state == VMVIEW_STATE_ANON ? bytes : 0;
		presence.shared += run.flags & VMVIEW_PAGE_SHARED ? bytes : 0;
	}
	return presence;
}

/* RELRO's end and the start of anonymous bss can each fall inside a section. */
static void split_by_region(GArray *pieces, const struct space *space, struct piece piece)
{
	const uint64_t end = piece.range.end;
	unsigned int index = space_region_index(space, piece.range.start);

	for (; piece.range.start < end; piece.range.start = piece.range.end) {
		const struct region *next =
			index < space->regions->len ? space_region(space, index) : NULL;

		if (next && next->start <= piece.range.start) {
			piece.region = next;
			piece.range.end = MIN(end, next->end);
			index++;
		} else {
			piece.region = NULL;
			piece.range.end = next ? MIN(end, next->start) : end;
		}
		g_array_append_val(pieces, piece);
	}
}

GArray *sections_pieces(const struct space *space, const struct object *object)
{
	GArray *pieces = g_array_new(false, false, sizeof(struct piece));
	const struct image *image = object->image;
	uint64_t covered = 0;

	array_for_each(const struct section, section, image->sections) {
		/* Only a damaged file has sections that overlap, or that leave the object. */
		const struct piece piece = { { MAX(object->bias + section->start, covered),
					       MIN(object->bias + section->end, object->end) },
					     section,
					     .segment = image_segment_at(image, section->start) };

		split_by_region(pieces, space, piece);
		covered = MAX(covered, piece.range.end);
	}
	if (image->sections->len)
		return pieces;
	array_for_each(const struct segment, segment, image->segments) {
		const uint64_t start = object->bias + segment->start;

		split_by_region(pieces, space,
				(struct piece){ { start, start + segment->memory_size },
						.segment = segment });
	}
	return pieces;
}

const char *segment_perms(const struct segment *segment)
{
	static const char *const perms[] = {
		"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"
	};

	return perms[segment->flags & (PF_R | PF_W | PF_X)];
}
