// SPDX-License-Identifier: GPL-2.0
#include "source/spool.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define BATCH_BYTES (64 * KIB)
#define MEMORY_BYTES (16 * MIB)
#define TICK_MICROSECONDS 10000
#define DOZE_MILLISECONDS 1000

struct spool {
	struct probe_set *probes;
	struct ring_buffer *ring;
	GThread *thread;
	GAsyncQueue *batches; /* the last is empty */
	_Atomic uint64_t deadline, in_memory;
	int file;
	int has_deadline; /* an eventfd */

	/* The thread's own. */
	off_t file_end;
	uint64_t dropped, count;
	size_t size;
	_Alignas(8) char bytes[BATCH_BYTES];
};

uint64_t spool_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void batch_free(struct batch *batch)
{
	g_free(batch->bytes);
	g_free(batch);
}

/* Not in /tmp, which is often memory too. */
static int file_create(void)
{
	g_autofree char *path =
		g_build_filename(getenv("TMPDIR") ?: "/var/tmp", "vmview-XXXXXX", NULL);
	const int fd = mkostemp(path, O_CLOEXEC);

	if (fd >= 0)
		unlink(path);
	return fd;
}

static bool file_append(struct spool *spool)
{
	if (spool->file < 0)
		spool->file = file_create();
	if (pwrite(spool->file, spool->bytes, spool->size, spool->file_end) != (ssize_t)spool->size)
		return false;
	/* Whole blocks, so that reading a batch can give all its room back. */
	spool->file_end += (off_t)((spool->size + 4 * KIB - 1) & -(4 * KIB));
	return true;
}

static void batch_close(struct spool *spool)
{
	struct batch batch = { .size = spool->size, .offset = spool->file_end };

	if (!spool->size)
		return;
	if (spool->in_memory < MEMORY_BYTES) {
		batch.bytes = g_memdup2(spool->bytes, spool->size);
		spool->in_memory += spool->size;
	}
	if (batch.bytes || file_append(spool))
		g_async_queue_push(spool->batches, g_memdup2(&batch, sizeof(batch)));
	else
		spool->dropped += spool->count;
	spool->size = spool->count = 0;
}

static int event_keep(void *context, void *data, size_t size)
{
	const size_t padded = (size + 7) & ~(size_t)7;
	struct spool *spool = context;
	struct probe_header *header;

	if (((const struct probe_header *)data)->time > spool->deadline)
		return -ECANCELED;
	if (spool->size + padded > BATCH_BYTES)
		batch_close(spool);
	header = memcpy(spool->bytes + spool->size, data, size);
	header->size = (uint16_t)padded;
	spool->size += padded;
	spool->count++;
	return 0;
}

/* Until there is an event or a deadline. The count of tasks can fall without either. */
static void doze(const struct spool *spool)
{
	struct pollfd news[] = { { spool->probes->ring, POLLIN, 0 },
				 { spool->has_deadline, POLLIN, 0 } };

	poll(news, G_N_ELEMENTS(news), DOZE_MILLISECONDS);
}

static void *drain(void *context)
{
	struct spool *spool = context;

	/* Busy tasks on every CPU must not keep it from the ring. It has little to do. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 });
	for (;;) {
		const bool last = !spool->probes->control->tasks || spool_now() > spool->deadline;
		const bool quiet = !ring_buffer__consume(spool->ring);

		batch_close(spool);
		if (last)
			break;
		if (quiet)
			doze(spool);
		g_usleep(TICK_MICROSECONDS);
	}
	/* Read now: tasks that outlive the trace go on to fill the ring, and that loses nothing. */
	spool->dropped += spool->probes->control->dropped;
	g_async_queue_push(spool->batches, g_new0(struct batch, 1));
	return NULL;
}

struct spool *spool_start(struct probe_set *probes, GError **error)
{
	struct spool *spool = g_new0(struct spool, 1);

	spool->ring = ring_buffer__new(probes->ring, event_keep, spool, NULL);
	if (!spool->ring) {
		fail_errno(error, "cannot map the probes' buffer");
		g_free(spool);
		return NULL;
	}
	spool->probes = probes;
	spool->deadline = UINT64_MAX;
	spool->file = -1;
	spool->has_deadline = eventfd(0, EFD_CLOEXEC);
	spool->batches = g_async_queue_new_full((GDestroyNotify)batch_free);
	spool->thread = g_thread_new("drain", drain, spool);
	return spool;
}

void spool_end_at(struct spool *spool, uint64_t time)
{
	if (time < spool->deadline)
		spool->deadline = time;
	eventfd_write(spool->has_deadline, 1);
}

void spool_free(struct spool *spool)
{
	spool_end_at(spool, 0);
	g_thread_join(spool->thread);
	ring_buffer__free(spool->ring);
	g_async_queue_unref(spool->batches);
	close(spool->has_deadline);
	if (spool->file >= 0)
		close(spool->file);
	g_free(spool);
}

bool spool_would_wait(struct spool *spool)
{
	return g_async_queue_length(spool->batches) <= 0;
}

struct batch *spool_next(struct spool *spool)
{
	AUTO(batch) batch = g_async_queue_pop(spool->batches);

	if (!batch->size)
		return NULL;
	if (batch->bytes) {
		spool->in_memory -= batch->size;
		return g_steal_pointer(&batch);
	}
	batch->bytes = g_malloc(batch->size);
	/* The check against the kernel's counters tells of a batch that the disk has lost. */
	if (pread(spool->file, batch->bytes, batch->size, batch->offset) != (ssize_t)batch->size)
		batch->size = 0;
	fallocate(spool->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0,
		  batch->offset + (off_t)batch->size);
	return g_steal_pointer(&batch);
}

uint64_t spool_dropped(const struct spool *spool)
{
	return spool->dropped;
}
