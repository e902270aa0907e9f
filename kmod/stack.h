/* SPDX-License-Identifier: GPL-2.0 */
/* A thread's registers and stacks, captured without stopping or signalling it. */
#ifndef VMVIEW_STACK_H
#define VMVIEW_STACK_H

#include "batch.h"
#include "target.h"

enum stack_depth {
	STACK_REGISTERS,
	STACK_FRAMES, /* also the chain and the kernel's frames */
	STACK_BYTES, /* also the copy of the user stack */
};

/* The room that one capture needs in the batch. */
size_t stack_room_needed(enum stack_depth depth);

/* Beyond STACK_REGISTERS the target must be locked. Adds nothing if the thread has exited. */
void stack_capture(struct target *target, struct task_struct *task, enum stack_depth depth,
		   struct batch *batch);

#endif
