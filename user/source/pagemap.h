/* SPDX-License-Identifier: GPL-2.0 */
/* Runs of pages from /proc/PID/pagemap and, for root, /proc/kpageflags and kpagecount. */
#ifndef SOURCE_PAGEMAP_H
#define SOURCE_PAGEMAP_H

#include "model/space.h"

struct pagemap {
	int entries;
	int flags, counts; /* -1 where frames are hidden */
	bool scans; /* the kernel has PAGEMAP_SCAN, as from Linux 6.7 */
	GHashTable *merged; /* see smaps_load() */
	uint64_t whole_budget, search_budget; /* bytes that this walk may still read */
};

/* Sets errno on failure. */
bool pagemap_open(struct pagemap *pagemap, int proc);
void pagemap_close(struct pagemap *pagemap);
/* Comes before each walk. */
void pagemap_begin(struct pagemap *pagemap);
/* Whether the address space that was opened still exists. */
bool pagemap_is_alive(const struct pagemap *pagemap);

/* Appends the runs of a region, whose usage must be known, at least for the range. */
void pagemap_load(struct pagemap *pagemap, struct space *space, const struct region *region,
		  struct range range, bool keep_frames);
/* How many of the bytes from this address on are in RAM with no gap. */
size_t pagemap_resident(const struct pagemap *pagemap, uint64_t address, size_t size);

#endif
