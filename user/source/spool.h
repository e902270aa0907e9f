/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Empties the probes' ring buffer from a thread of its own, so that a slow reader loses
 * nothing. What the reader has not taken waits in memory, and past a limit in an unlinked file.
 */
#ifndef SOURCE_SPOOL_H
#define SOURCE_SPOOL_H

#include "source/probes.h"

/* Whole events, one after another; each header gives the size. */
struct batch {
	char *bytes;
	size_t size;
	off_t offset; /* in the file, while `bytes` is NULL */
};

void batch_free(struct batch *batch);
DEFINE_CLEANUP(batch)

/* It ends by itself once no task is followed. */
struct spool *spool_start(struct probe_set *probes, GError **error);
/* Makes it end at this time at the latest. Safe in a signal handler. */
void spool_end_at(struct spool *spool, uint64_t time);
void spool_free(struct spool *spool);

bool spool_would_wait(struct spool *spool);
/* NULL at the end. */
struct batch *spool_next(struct spool *spool);
/* Once it has ended: the events that the ring, or the file, had no room for. */
uint64_t spool_dropped(const struct spool *spool);

/* The probes' clock. Safe in a signal handler. */
uint64_t spool_now(void);

#endif
