/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a crash is a stack overflow, and what filled the stack. */
#ifndef MODEL_OVERFLOW_H
#define MODEL_OVERFLOW_H

#include "model/crash.h"

struct overflow {
	uint64_t floor; /* the lowest address that the stack may have */
	uint64_t size;
	bool is_main; /* the stack that the kernel made, and ulimit -s bounds */

	/* What takes the most room: a recursion, or else a single frame. */
	const struct frame *frame;
	unsigned int helpers; /* other functions that take part in the recursion */
	unsigned int calls;
	uint64_t bytes; /* of those calls and their helpers */
};

bool overflow_find(const struct crash *crash, struct overflow *overflow);

#endif
