/* SPDX-License-Identifier: GPL-2.0 */
/* Finds each thread's cache of freed chunks, whose address is in a TLS variable with no symbol. */
#ifndef HEAP_TCACHE_H
#define HEAP_TCACHE_H

#include "heap/glibc.h"
#include "heap/tcb.h"

struct tcache {
	pid_t tid;
	uint64_t chunk; /* that holds it */
	bool known; /* else `chunk` is the address that could not be read, and the rest is empty */
	uint16_t counts[TCACHE_BINS];
	uint64_t entries[TCACHE_BINS]; /* as malloc would return them */
};

/* One for each live thread that has called malloc, or may have. */
GArray *tcache_find_all(const struct peek *peek, const struct glibc *glibc, const GArray *tcbs);

#endif
