// SPDX-License-Identifier: GPL-2.0
#include <linux/module.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "binary.h"
#include "memory.h"
#include "query.h"

/* The most that `memory` copies during one hold of the target's locks. */
#define MEMORY_CHUNK (64 * 1024)

struct reader {
	struct mutex lock; /* threads can share an open file */
	struct query query;
};

static int reader_open(struct inode *inode, struct file *file)
{
	struct reader *reader;
	int err = target_check_open(file);

	if (err)
		return err;
	reader = kvzalloc(sizeof(*reader), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!reader)
		return -ENOMEM;

	mutex_init(&reader->lock);
	query_init(&reader->query);
	file->private_data = reader;
	return 0;
}

static int reader_release(struct inode *inode, struct file *file)
{
	struct reader *reader = file->private_data;

	query_destroy(&reader->query);
	mutex_destroy(&reader->lock);
	kvfree(reader);
	return 0;
}

static struct query *reader_lock(struct file *file)
{
	struct reader *reader = file->private_data;
	int err = target_check_access() ?: mutex_lock_killable(&reader->lock);

	return err ? ERR_PTR(err) : &reader->query;
}

static void reader_unlock(struct query *query)
{
	mutex_unlock(&container_of(query, struct reader, query)->lock);
}

/* The selectors that both files have. */
static int choose_target(struct query *query, u64 selector, u64 value)
{
	switch (selector) {
	case VMVIEW_SEEK_VERSION:
		return value == VMVIEW_ABI_VERSION ? 0 : -EPROTO;
	case VMVIEW_SEEK_PID:
		query_reset(query);
		/* Too large a number must not wrap round to a real id. No task has 0. */
		return target_select(&query->target, value <= PID_MAX_LIMIT ? value : 0);
	default:
		return -EINVAL;
	}
}

static int choose_records(struct query *query, u64 selector, u64 value)
{
	switch (selector) {
	case VMVIEW_SEEK_START:
		query->start = value;
		return 0;
	case VMVIEW_SEEK_END:
		query->end = value;
		return 0;
	case VMVIEW_SEEK_THREAD:
		if (value > PID_MAX_LIMIT)
			return -ESRCH;
		query->tid = value;
		return 0;
	case VMVIEW_SEEK_QUERY:
		return query_start(query, value);
	default:
		return choose_target(query, selector, value);
	}
}

static loff_t reader_llseek(struct file *file, loff_t offset, int whence,
			    int (*choose)(struct query *query, u64 selector, u64 value))
{
	struct query *query = reader_lock(file);
	int err = -EINVAL;

	if (IS_ERR(query))
		return PTR_ERR(query);
	if (whence == SEEK_SET)
		err = choose(query, (u64)offset >> VMVIEW_SEEK_SHIFT,
			     offset & (BIT_ULL(VMVIEW_SEEK_SHIFT) - 1));
	reader_unlock(query);
	return err ?: offset;
}

static loff_t records_llseek(struct file *file, loff_t offset, int whence)
{
	return reader_llseek(file, offset, whence, choose_records);
}

static loff_t memory_llseek(struct file *file, loff_t offset, int whence)
{
	return reader_llseek(file, offset, whence, choose_target);
}

/*
 * The two below return the bytes delivered, 0 if there are no more for this read, or an error.
 * They copy out only with the target unlocked, since the reader may be the target and may fault.
 */
static ssize_t deliver_records(struct query *query, char __user *to, size_t room)
{
	struct batch *batch = &query->batch;
	int fetched = query_fetch(query);
	size_t size;

	if (fetched <= 0)
		return fetched;
	size = batch_whole_records(batch, room);
	if (copy_to_user(to, batch_first(batch), size))
		return -EFAULT;
	batch->consumed += size;
	return size;
}

static ssize_t deliver_memory(struct query *query, char __user *to, size_t room, unsigned long addr)
{
	struct target *target = &query->target;
	ssize_t size;

	if (!target->task)
		return -EINVAL;
	if (fatal_signal_pending(current))
		return -EINTR;
	cond_resched();

	size = batch_reserve(&query->batch, MEMORY_CHUNK) ?: target_lock(target);
	if (size)
		return size;
	size = memory_copy(target->mm, addr, query->batch.data, min_t(size_t, room, MEMORY_CHUNK),
			   MEMORY_MAY_SLEEP);
	target_unlock(target);
	return size > 0 && copy_to_user(to, query->batch.data, size) ? -EFAULT : size;
}

/* An error after some bytes is left for the next read to meet. */
static ssize_t records_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	struct query *query = reader_lock(file);
	ssize_t size = -EINVAL, done = 0;

	if (IS_ERR(query))
		return PTR_ERR(query);
	if (count >= VMVIEW_READ_MIN) {
		while ((size = deliver_records(query, to + done, count - done)) > 0)
			done += size;
	}
	reader_unlock(query);
	return done ?: size;
}

static ssize_t memory_read(struct file *file, char __user *to, size_t count, loff_t *position)
{
	struct query *query = reader_lock(file);
	ssize_t size = 0, done = 0;

	if (IS_ERR(query))
		return PTR_ERR(query);
	while (done < count &&
	       (size = deliver_memory(query, to + done, count - done, *position + done)) > 0)
		done += size;
	reader_unlock(query);
	*position += done;
	return done ?: size;
}

const struct file_operations binary_records_fops = {
	.owner = THIS_MODULE,
	.open = reader_open,
	.release = reader_release,
	.llseek = records_llseek,
	.read = records_read,
};

const struct file_operations binary_memory_fops = {
	.owner = THIS_MODULE,
	.open = reader_open,
	.release = reader_release,
	.llseek = memory_llseek,
	.read = memory_read,
};
