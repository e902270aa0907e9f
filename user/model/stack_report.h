/* SPDX-License-Identifier: GPL-2.0 */
/* All that `vmview stack` shows. */
#ifndef MODEL_STACK_REPORT_H
#define MODEL_STACK_REPORT_H

#include "model/activity.h"
#include "model/backtrace.h"
#include "model/slot.h"
#include "model/startup.h"

struct thread_report {
	const struct thread *thread;
	struct backtrace *backtrace;
	struct activity activity;
};

struct stack_report {
	const struct space *space;
	GArray *threads; /* struct thread_report */
	const struct startup *startup; /* or NULL */
	/* A deep stack's contents are too many to keep, and few are drawn. NULL for --brief. */
	struct frame_contents *(*contents)(void *context, const struct backtrace *backtrace,
					   unsigned int index);
	void *context;
};

/* Sets is_deadlocked in each thread that is on a cycle of owners. */
void stack_report_find_deadlocks(struct stack_report *report);

#endif
