/* SPDX-License-Identifier: GPL-2.0 */
/* What a group of processes really uses, with each frame counted once. */
#ifndef MODEL_FAMILY_H
#define MODEL_FAMILY_H

#include "model/frames.h"

struct member {
	struct process process;
	struct vmview_usage usage;
};

struct family {
	GArray *members;
	struct vmview_usage sum;
	struct frames *any, *all; /* NULL if frames are hidden */
};

struct family *family_new(void);
void family_free(struct family *family);
DEFINE_CLEANUP(family)

/* The space's runs must give every frame. It is not kept. */
void family_add(struct family *family, const struct space *space);
/* Bytes of RAM that any member maps, and that every member maps; or UNKNOWN. */
uint64_t family_real(const struct family *family);
uint64_t family_common(const struct family *family);

#endif
