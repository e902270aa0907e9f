// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "batch.h"

/* Empties the batch. */
int batch_reserve(struct batch *batch, size_t capacity)
{
	batch_clear(batch);
	if (batch->capacity >= capacity)
		return 0;

	batch_free(batch);
	batch->data = kvmalloc(capacity, GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!batch->data)
		return -ENOMEM;
	batch->capacity = capacity;
	return 0;
}

void batch_free(struct batch *batch)
{
	kvfree(batch->data);
	*batch = (struct batch){};
}

/* The size of as many unread records as fit in @limit bytes. */
size_t batch_whole_records(const struct batch *batch, size_t limit)
{
	const void *first = batch_first(batch);
	size_t size = batch->written - batch->consumed;

	if (size <= limit)
		return size;

	for (size = 0;;) {
		const struct vmview_header *next = first + size;

		if (size + next->size > limit)
			return size;
		size += next->size;
	}
}
