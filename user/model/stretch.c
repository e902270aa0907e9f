// SPDX-License-Identifier: GPL-2.0
#include "model/stretch.h"

#include "model/x86.h"

GArray *stretches_new(void)
{
	return g_array_new(false, false, sizeof(struct stretch));
}

void stretches_count(const GArray *stretches, struct range range, uint64_t *counts)
{
	const struct stretch *all = (const struct stretch *)stretches->data;

	for (unsigned int i = ranges_first_above(all, stretches->len, sizeof(*all), range.start);
	     i < stretches->len && all[i].start < range.end; i++)
		counts[all[i].kind] +=
			(MIN(all[i].end, range.end) - MAX(all[i].start, range.start)) >> PAGE_BITS;
}
