/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_STRETCH_H
#define MODEL_STRETCH_H

#include "model/base.h"

/* Neighbouring pages that a comparison finds alike. */
struct stretch {
	uint64_t start, end;
	unsigned int kind; /* 0 for nothing worth keeping */
};

GArray *stretches_new(void);
/* Adds to counts[kind] the pages of an ascending array that lie in the range. */
void stretches_count(const GArray *stretches, struct range range, uint64_t *counts);

/* Inline, since it is called for every page. */
static inline void stretches_add(GArray *stretches, uint64_t start, uint64_t end, unsigned int kind)
{
	struct stretch *last =
		stretches->len ? &g_array_index(stretches, struct stretch, stretches->len - 1) :
				 NULL;

	if (last && last->end == start && last->kind == kind)
		last->end = end;
	else if (kind)
		g_array_append_vals(stretches, &(struct stretch){ start, end, kind }, 1);
}

#endif
