/* SPDX-License-Identifier: GPL-2.0 */
/* Names each thread's stack, guard and TLS. */
#ifndef HEAP_STACKS_H
#define HEAP_STACKS_H

#include "heap/tcb.h"

/* A thread whose descriptor is not glibc's, or not in RAM. */
struct stack_hint {
	pid_t tid;
	uint64_t sp;
};

void stacks_name(const struct peek *peek, struct space *space, const GArray *tcbs);
/* `hints` are struct stack_hint. Returns how many of them lie in no stack that it can name. */
unsigned int stacks_guess(const struct peek *peek, struct space *space, const GArray *hints);

#endif
