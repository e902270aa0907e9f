// SPDX-License-Identifier: GPL-2.0
#include "model/backtrace.h"

#define PERIOD_MAX 32
/* Fewer rounds are easier to read than to fold. */
#define TIMES_MIN 5

struct backtrace *backtrace_new(const struct thread *thread)
{
	struct backtrace *backtrace = g_new0(struct backtrace, 1);

	backtrace->thread = thread;
	backtrace->abi = x86_abi(thread_word_size(thread));
	backtrace->frames = g_array_new(false, false, sizeof(struct frame));
	return backtrace;
}

void backtrace_free(struct backtrace *backtrace)
{
	g_array_unref(backtrace->frames);
	g_free(backtrace->cut_short);
	g_free(backtrace);
}

static bool same_function(const struct frame *a, const struct frame *b)
{
	return b && (a->code == b->code ||
		     (a->code->function && a->code->function_start == b->code->function_start));
}

struct recursion backtrace_recursion(const struct backtrace *backtrace, unsigned int index)
{
	for (unsigned int period = 1; period <= PERIOD_MAX; period++) {
		unsigned int at = index;

		while (same_function(backtrace_frame(backtrace, at),
				     backtrace_frame(backtrace, at + period)))
			at++;
		if ((at - index) / period + 1 >= TIMES_MIN)
			return (struct recursion){ period, (at - index) / period + 1 };
	}
	return (struct recursion){ 1, 1 };
}
