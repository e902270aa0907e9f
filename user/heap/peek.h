/* SPDX-License-Identifier: GPL-2.0 */
/* A target's memory as words, whatever their size and whichever source reads them. */
#ifndef HEAP_PEEK_H
#define HEAP_PEEK_H

#include "model/space.h"

struct peek {
	memory_reader *read;
	void *context;
	size_t word; /* 4 or 8 */
};

/* Returns how many of the words were in RAM; the others are 0. */
size_t peek_words(const struct peek *peek, uint64_t address, uint64_t *words, size_t count);
/* All the words of a range, with 0 for each that is not in RAM. The caller frees them. */
uint64_t *peek_range(const struct peek *peek, struct range range, size_t *count);

#endif
