/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of physical frames: a bit for each, in leaves that exist only where RAM is in use. */
#ifndef MODEL_FRAMES_H
#define MODEL_FRAMES_H

#include "model/space.h"

#define FRAMES_PER_LEAF (UINT64_C(1) << 15)
#define FRAMES_PER_WORD 64

struct frames {
	uint64_t **leaves;
	size_t leaf_count;
};

/* The frames that a space's RSS and hugetlb pages lie in. Its runs must give every frame. */
struct frames *frames_of(const struct space *space);
struct frames *frames_new(void);
void frames_free(struct frames *frames);
DEFINE_CLEANUP(frames)

void frames_unite(struct frames *frames, const struct frames *other);
void frames_intersect(struct frames *frames, const struct frames *other);
uint64_t frames_count(const struct frames *frames);

static inline bool frames_has(const struct frames *frames, uint64_t frame)
{
	const uint64_t leaf = frame / FRAMES_PER_LEAF, bit = frame % FRAMES_PER_LEAF;

	return leaf < frames->leaf_count && frames->leaves[leaf] &&
	       (frames->leaves[leaf][bit / FRAMES_PER_WORD] >> bit % FRAMES_PER_WORD & 1);
}

#endif
