/* SPDX-License-Identifier: GPL-2.0 */
/* What `vmview heap` shows below its verdict. */
#ifndef VIEW_HEAP_DETAIL_H
#define VIEW_HEAP_DETAIL_H

#include "view/heap.h"

void heap_show_pictures(struct term *term, const struct space *space, const struct heap *heap,
			bool all);
void heap_show_chunks(struct term *term, const struct space *space, const struct heap *heap,
		      bool all);
void heap_show_lists(struct term *term, const struct heap *heap, bool all);

/* As format_size(), but finer where a heap is small: 656B, 43.9K. */
struct formatted format_amount(uint64_t bytes);
/* "free, tcache" */
const char *chunk_state_words(unsigned int state);

#endif
