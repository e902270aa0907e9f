/* SPDX-License-Identifier: GPL-2.0 */
/* Records on their way out: written under the target's locks, and read after dropping them. */
#ifndef VMVIEW_BATCH_H
#define VMVIEW_BATCH_H

#include <linux/kernel.h>
#include <vmview/abi.h>

struct batch {
	void *data;
	size_t capacity;
	size_t written;
	size_t consumed;
};

int batch_reserve(struct batch *batch, size_t capacity);
void batch_free(struct batch *batch);
size_t batch_whole_records(const struct batch *batch, size_t limit);

static inline void batch_clear(struct batch *batch)
{
	batch->written = 0;
	batch->consumed = 0;
}

static inline bool batch_is_empty(const struct batch *batch)
{
	return batch->consumed == batch->written;
}

static inline size_t batch_room(const struct batch *batch)
{
	return batch->capacity - batch->written;
}

static inline struct vmview_header *batch_first(const struct batch *batch)
{
	return batch->data + batch->consumed;
}

/* Where the next record goes. The writer checks the room, and fills every byte, padding too. */
static inline void *batch_tail(const struct batch *batch)
{
	return batch->data + batch->written;
}

static inline void batch_commit(struct batch *batch, enum vmview_record_type type, size_t size)
{
	struct vmview_header *header = batch_tail(batch);

	header->type = type;
	header->size = size;
	batch->written += size;
}

/* Ends a record with a string: terminated, and padded with zeros. Returns the bytes used. */
static inline size_t batch_put_string(char *to, const char *from, size_t length)
{
	size_t size = round_up(length + 1, sizeof(u64));

	memset(to + size - sizeof(u64), 0, sizeof(u64));
	if (length)
		memcpy(to, from, length);
	return size;
}

#endif
