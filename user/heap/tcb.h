/* SPDX-License-Identifier: GPL-2.0 */
/* glibc's thread descriptors, which say where each thread's stack and TLS are. */
#ifndef HEAP_TCB_H
#define HEAP_TCB_H

#include "heap/peek.h"

struct tcb {
	uint64_t pointer; /* the thread pointer: static TLS lies below it, the descriptor above */
	pid_t tid; /* 0 once the thread has ended */
	uint64_t dtv; /* the table of the thread's TLS blocks */
	uint64_t next; /* on one of glibc's lists of descriptors */
	struct range stack; /* with guard and TLS; empty for the stack that the kernel made */
	uint64_t guard_size;
};

/* False unless a descriptor is there, and in RAM. The tid is that of the target's namespace. */
bool tcb_read(const struct peek *peek, uint64_t pointer, struct tcb *tcb);
/* To those of live threads, adds the descriptors that wait to be joined or reused. */
void tcb_add_ended(const struct peek *peek, const struct space *space, GArray *tcbs);

/* How far the static blocks reach below every thread pointer; UNKNOWN if no table is in RAM. */
uint64_t tcb_tls_size(const struct peek *peek, const GArray *tcbs);
/* A thread's block for a TLS module, counted from 1: 0 if it has none yet, or UNKNOWN. */
uint64_t tcb_tls_block(const struct peek *peek, const struct tcb *tcb, uint64_t module);

#endif
