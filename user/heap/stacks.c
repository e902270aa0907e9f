// SPDX-License-Identifier: GPL-2.0
#include "heap/stacks.h"

#include <stdio.h>

#include "heap/glibc.h"
#include "heap/x86_glibc.h"
#include "model/marks.h"

/* Anything larger is a runtime's reserve, and what follows it a heap that holds many stacks. */
#define GUARD_MAX MIB

/* Where the pieces of a thread's mapping begin, from low to high. */
struct thread_layout {
	uint64_t guard, stack, tls, end;
	bool guess;
};

static void add_thread(GArray *marks, const struct space *space, pid_t tid,
		       const struct thread_layout *at)
{
	char name[32] = "ended thread";

	if (tid)
		snprintf(name, sizeof(name),
			 tid == space->process.pid ? "main thread" : "thread %d", tid);
	marks_add(marks, (struct part){ at->guard, at->stack, ROLE_GUARD, name, tid, at->guess });
	marks_add(marks, (struct part){ at->stack, at->tls, ROLE_STACK, name, tid, at->guess });
	marks_add(marks, (struct part){ at->tls, at->end, ROLE_TLS, name, tid, at->guess });
}

/* The static blocks, and the room that is kept below them. */
static uint64_t tls_extent(const struct space *space, uint64_t blocks)
{
	const struct object *libc = glibc_object(space);
	const uint64_t surplus =
		libc && libc->kind == OBJECT_EXECUTABLE ? TLS_SURPLUS_IF_STATIC : TLS_SURPLUS;

	return (blocks + surplus + TLS_ALIGNMENT - 1) / TLS_ALIGNMENT * TLS_ALIGNMENT;
}

static struct thread_layout glibc_layout(const struct space *space, const struct tcb *tcb,
					 uint64_t tls_size)
{
	struct thread_layout at = { 0 };
	const struct region *region;

	at.tls = tcb->pointer - MIN(tls_size, tcb->pointer);
	if (!tcb->stack.end) {
		at.guard = at.stack = at.tls;
		at.end = tcb->pointer + x86_glibc(space->process.word_size).descriptor_size;
		return at;
	}
	at.guard = tcb->stack.start;
	at.stack = at.guard + tcb->guard_size;
	at.end = tcb->stack.end;
	/* A JVM closes the lowest pages of each stack itself. */
	while ((region = space_region_at(space, at.stack)) && !region_is_accessible(region) &&
	       region->end < at.tls)
		at.stack = region->end;
	at.tls = MAX(at.tls, at.stack);
	return at;
}

/* After a fork, the only thread is the one that called it, on whatever stack it had. */
static void disown_first_stack(struct space *space)
{
	for (unsigned int i = 0; i < space->regions->len; i++)
		if (!g_strcmp0(space_region(space, i)->path, "[stack]"))
			region_reset(space_region(space, i), ROLE_STACK,
				     intern("the parent's main thread"));
}

void stacks_name(const struct peek *peek, struct space *space, const GArray *tcbs)
{
	const uint64_t blocks = tcb_tls_size(peek, tcbs);
	const uint64_t tls_size = tls_extent(space, blocks == UNKNOWN ? 0 : blocks);
	g_autoptr(GArray) marks = marks_new();

	array_for_each(const struct tcb, tcb, tcbs) {
		struct thread_layout at = glibc_layout(space, tcb, tls_size);

		at.guess = blocks == UNKNOWN;
		add_thread(marks, space, tcb->tid, &at);
		if (tcb->tid == space->process.pid && tcb->stack.end)
			disown_first_stack(space);
	}
	marks_apply(marks, space, MARKS_ANYWHERE);
}

/* musl's descriptor, in the top page, holds the mapping's base and size, then the stack's. */
static void confirm_as_musl(const struct peek *peek, struct thread_layout *at)
{
	size_t count;
	g_autofree uint64_t *words =
		peek_range(peek, (struct range){ at->end - PAGE_BYTES, at->end }, &count);

	for (const uint64_t *field = words; field + 4 <= words + count; field++) {
		if (field[0] == at->guard && field[1] == at->end - at->guard &&
		    field[2] - field[3] == at->stack && field[3] < at->end - at->stack) {
			at->tls = field[2];
			at->guess = false;
			return;
		}
	}
}

static bool guess_layout(const struct peek *peek, const struct space *space,
			 const struct region *region, struct thread_layout *at)
{
	const struct region *guard = space_region_at(space, region->start - 1);

	if (region->role != ROLE_ANON || !guard || guard->role != ROLE_RESERVED ||
	    guard->end - guard->start > GUARD_MAX)
		return false;
	*at = (struct thread_layout){ guard->start, region->start, region->end, region->end, true };
	confirm_as_musl(peek, at);
	return true;
}

unsigned int stacks_guess(const struct peek *peek, struct space *space, const GArray *hints)
{
	g_autoptr(GArray) marks = marks_new();
	unsigned int missed = 0;

	array_for_each(const struct stack_hint, hint, hints) {
		const struct region *region = space_region_at(space, hint->sp);
		struct thread_layout at;

		if (region && guess_layout(peek, space, region, &at))
			add_thread(marks, space, hint->tid, &at);
		else
			missed++;
	}
	marks_apply(marks, space, MARKS_ON_ANONYMOUS);
	return missed;
}
