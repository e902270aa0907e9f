// SPDX-License-Identifier: GPL-2.0
/* Takes a fault of its own in each phase, and exits with the number of its arguments. */
#include <stdlib.h>

#include "target.h"

volatile char in_constructor[3 * PAGE], in_main[3 * PAGE], in_exit[3 * PAGE];

#ifdef PREINIT
volatile char in_preinit[3 * PAGE];

static void come_first(void)
{
	in_preinit[PAGE] = 1;
}

static void (*const preinit)(void) __attribute__((section(".preinit_array"), used)) = come_first;
#endif

static __attribute__((constructor)) void construct(void)
{
	in_constructor[PAGE] = 1;
	if (getenv("PHASES_WAIT")) {
		fact_number("pid", getpid());
		ready_until_advanced();
	}
}

static void finish(void)
{
	in_exit[PAGE] = 1;
	if (getenv("PHASES_WAIT"))
		puts("finished");
}

int main(int argc, char **argv)
{
	(void)argv;
	in_main[PAGE] = 1;
	return atexit(finish) ? -1 : argc - 1;
}
