/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What two address spaces share, page by page. A page is shared if the other side maps its
 * frame anywhere. It is different if its counterpart is in RAM too, and neither is shared.
 * After fork the counterpart is the page at the same address. Between strangers, it is the
 * same page of the same ELF object, and other pages have none.
 */
#ifndef MODEL_SHARING_H
#define MODEL_SHARING_H

#include "model/space.h"
#include "model/stretch.h"

enum side {
	FIRST,
	SECOND,
	SIDES
};

enum fate {
	FATE_NONE,
	FATE_SHARED,
	FATE_DIFFERENT,
	FATE_ONLY_FIRST,
	FATE_ONLY_SECOND,
	FATE_KSM, /* one frame, because KSM merged equal pages */
	FATE_ZERO, /* the zero page, on one side or both, and no RAM on either */
	FATE_SWAPPED, /* on either side */
	FATES,
};

/* A region of the first, with its counterparts; or what a region of the second has besides. */
struct sharing_row {
	enum side side;
	const struct region *region;
	uint64_t pages[FATES];
};

struct sharing {
	const struct space *spaces[SIDES];
	struct range range; /* in the first's addresses */
	bool forked; /* one layout, inherited */
	bool known; /* if not, the frames are hidden and nothing below is set */
	uint64_t pages[FATES];
	GArray *rows;
	GArray *stretches[SIDES]; /* of one fate each; the second's are what the first's leave out
				   */
	GHashTable *twins; /* object -> the other side's object of the same file */
};

/* Both spaces must be named, and have runs that give every frame. */
struct sharing *sharing_new(const struct space *first, const struct space *second,
			    struct range range);
void sharing_free(struct sharing *sharing);
DEFINE_CLEANUP(sharing)

/* The other side's address for this one, or UNKNOWN. */
uint64_t sharing_counterpart(const struct sharing *sharing, enum side side, uint64_t address);
/* Adds to the count for each fate the pages in a range of one side's addresses. */
void sharing_count(const struct sharing *sharing, enum side side, struct range range,
		   uint64_t pages[FATES]);

/* The fate of one page of the first. */
enum fate sharing_fate_at(const struct sharing *sharing, uint64_t address);

/* Whether one got its layout from the other, or both from a third, by fork. */
bool process_same_layout(const struct process *a, const struct process *b);
const char *fate_name(enum fate fate);

#endif
