/* SPDX-License-Identifier: GPL-2.0 */
/* One question about one process, answered as a stream of records. Text is made from these too. */
#ifndef VMVIEW_QUERY_H
#define VMVIEW_QUERY_H

#include "batch.h"
#include "stack.h"
#include "target.h"
#include "walk.h"

struct query {
	struct target target;
	unsigned long start, end;
	pid_t tid; /* 0 for every thread */
	enum stack_depth stack_depth; /* of QUERY_STACKS */

	enum vmview_query kind; /* 0 while no answer is under way */
	bool complete; /* no more records will join those in the batch */
	struct batch batch;
	struct thread_list threads; /* as they were when the answer began */
	unsigned int next_thread;
	struct walk walk;
};

/* @query must be zeroed. */
void query_init(struct query *query);
void query_destroy(struct query *query);

/* Abandons the answer, and widens the question to the whole process. */
void query_reset(struct query *query);
int query_start(struct query *query, u64 kind);

/* Works until the batch has a record. Returns 1 then, 0 at the end, or an error. */
int query_fetch(struct query *query);

#endif
