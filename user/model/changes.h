/* SPDX-License-Identifier: GPL-2.0 */
/* How an address space changed between two moments. */
#ifndef MODEL_CHANGES_H
#define MODEL_CHANGES_H

#include "model/space.h"
#include "model/stretch.h"

enum change {
	CHANGE_NONE,
	CHANGE_RESIDENT, /* it had no RAM, and now has */
	CHANGE_COPIED, /* it is anonymous now, and in another frame */
	CHANGE_SWAPPED,
	CHANGE_SWAPPED_IN,
	CHANGE_RELEASED, /* unmapped, or dropped from RAM */
	CHANGES,
};

/* A region came if it has no `before`, and went if it has no `after`. */
struct region_change {
	const struct region *before, *after;
	uint64_t pages[CHANGES];
};

struct changes {
	const struct space *before, *after;
	bool frames_known; /* if not, only copies of file pages can be seen */
	uint64_t pages[CHANGES];
	GArray *regions; /* those that changed, ascending */
	GArray *stretches; /* of one change each, ascending */
};

/* Both spaces must have runs that give every frame. */
struct changes *changes_new(const struct space *before, const struct space *after);
void changes_free(struct changes *changes);
DEFINE_CLEANUP(changes)

const char *change_name(enum change change);
/* "came", "went" or "changed". */
const char *region_change_name(const struct region_change *change);

#endif
