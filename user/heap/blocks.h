/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Large blocks, which malloc maps one by one. It keeps only their number and total, and the
 * kernel merges them with their neighbours, so they are sought by their headers.
 */
#ifndef HEAP_BLOCKS_H
#define HEAP_BLOCKS_H

#include "heap/glibc.h"

enum blocks_effort {
	BLOCKS_QUICK, /* a bounded number of reads besides one for each block; needs no runs */
	BLOCKS_STRIDING, /* the same places and many more like them, where they are in RAM */
	BLOCKS_HASTY, /* the pages that the space's runs show in RAM, but only so far into each gap
		       */
	BLOCKS_THOROUGH, /* all of those pages */
};

/*
 * Names the mappings of thread arenas, then the large blocks among what is still anonymous.
 * Each lesser effort is tried first. Returns the blocks, as ascending struct part.
 */
GArray *blocks_name(const struct peek *peek, struct space *space, const struct glibc *glibc,
		    enum blocks_effort effort);

#endif
