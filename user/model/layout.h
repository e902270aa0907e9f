/* SPDX-License-Identifier: GPL-2.0 */
/* An address space that is edited as a trace goes by. Tasks that share memory share one. */
#ifndef MODEL_LAYOUT_H
#define MODEL_LAYOUT_H

#include "model/origins.h"

struct layout {
	struct space *space;
	struct origins *origins;
	struct range unnamed; /* covers every edit since the names were last brought up to date */
	GQueue recent; /* the latest mappings, newest first */
	unsigned int users;
};

/* Takes over the space, and keeps the names of its anonymous parts. */
struct layout *layout_new(struct space *space);
struct layout *layout_share(struct layout *layout);
struct layout *layout_copy(const struct layout *layout);
void layout_release(struct layout *layout);

/* Puts the region in place of whatever was there. */
void layout_map(struct layout *layout, const struct region *region, uint64_t time);
/*
 * An unmapping is heard of only when its call returns, and by then another thread may
 * have reused the addresses. So what has been mapped since the call began stays.
 */
void layout_unmap(struct layout *layout, struct range range, uint64_t began);

#endif
