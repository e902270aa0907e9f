/* SPDX-License-Identifier: GPL-2.0 */
/* An address space as the rows of a drawing, more or less folded. */
#ifndef MODEL_OUTLINE_H
#define MODEL_OUTLINE_H

#include "model/space.h"

enum fold {
	FOLD_NONE, /* a row for each region */
	FOLD_PARTS, /* and for each part of one that the kernel merged from several things */
	FOLD_GROUPS, /* a row for each thread, for each arena, for ld.so and for files side by side
		      */
	FOLD_NEIGHBOURS, /* a row for each library, and for each stretch of like mappings */
	FOLD_MMAP, /* one row for all that mmap made */
	FOLD_ALL, /* and one for the executable or the heap, if mprotect has cut them up */
};

enum row_kind {
	ROW_ONE,
	ROW_OBJECT,
	ROW_LIKE,
	ROW_MMAP
};

struct row {
	struct range range;
	uint64_t size; /* mapped bytes: a folded row may span holes */
	struct vmview_usage usage;
	enum row_kind kind;
	unsigned int first, count; /* its regions */
	unsigned int members; /* threads, arenas or mappings: a guard or a reserve does not count */
	const struct part *part; /* what a ROW_ONE or ROW_LIKE mostly is */
	const char *perms; /* "mix" if they differ */
};

struct row outline_region(const struct space *space, unsigned int index);
/* Appends a row for each part of a region, or one for it all if their figures are unknown. */
void outline_parts(const struct space *space, unsigned int index, GArray *rows);
/* The least folded rows, ascending, that fit in `limit` lines, if any fold gets there. */
GArray *outline_fit(const struct space *space, unsigned int limit, enum fold *fold);

/* The executable or library that the row begins in, or NULL. */
const struct object *row_object(const struct space *space, const struct row *row);
/* Its file's name, or what everyone calls it. */
const char *object_label(const struct object *object);
/* Whether mmap made the region, rather than execve or brk. */
bool region_is_mmap(const struct region *region);

#endif
