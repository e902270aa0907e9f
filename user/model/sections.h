/* SPDX-License-Identifier: GPL-2.0 */
/* An object's sections, set against its segments, its regions and their pages. */
#ifndef MODEL_SECTIONS_H
#define MODEL_SECTIONS_H

#include "model/space.h"

/* The bytes of a range, by what the page under each is. All can be UNKNOWN. */
struct presence {
	uint64_t resident;
	uint64_t dirty; /* written since it was mapped, so no longer the file's */
	uint64_t shared; /* its frame is mapped elsewhere too */
	uint64_t swap;
};

/* It needs the runs of the range. */
struct presence sections_presence(const struct space *space, struct range range);

/* The part of a section, or of a segment if there is no section table, that one region holds. */
struct piece {
	struct range range;
	const struct section *section; /* or NULL */
	const struct segment *segment;
	const struct region *region; /* NULL if it is not mapped */
};

/* Ascending. The caller frees the array. */
GArray *sections_pieces(const struct space *space, const struct object *object);

/* As the file has them: "r-x". */
const char *segment_perms(const struct segment *segment);

#endif
