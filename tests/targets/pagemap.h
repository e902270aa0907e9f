/* SPDX-License-Identifier: GPL-2.0 */
/* /proc/PID/pagemap, kpageflags and kpagecount: arrays of 64-bit words. */
#ifndef PAGEMAP_H
#define PAGEMAP_H

#include "target.h"

#define PAGEMAP_FRAME ((1ULL << 55) - 1)
#define PAGEMAP_FILE (1ULL << 61)
#define PAGEMAP_SWAP (1ULL << 62)
#define PAGEMAP_PRESENT (1ULL << 63)

static inline uint64_t word_at(int fd, uint64_t index)
{
	uint64_t word;

	must(pread(fd, &word, sizeof(word), (off_t)(index * sizeof(word))) == sizeof(word));
	return word;
}

#endif
