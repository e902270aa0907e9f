/* SPDX-License-Identifier: GPL-2.0 */
/* What glibc itself says of the heap, and does to it. */
#ifndef HEAP_TRUTH_H
#define HEAP_TRUTH_H

#include <malloc.h>
#include <sys/prctl.h>

#include "target.h"

static inline void heap_truth_prepare(void)
{
	static char buffer[BUFSIZ];

	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	/* Or khugepaged might fill holes in between a test's two looks at RSS. */
	must(!prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0));
}

/* Reports mallinfo2(), and once advanced calls malloc_trim(). */
static inline __attribute__((noreturn)) void heap_truth_tell(void)
{
	const struct mallinfo2 info = mallinfo2();

	printf("arena=%zu\nuordblks=%zu\nfordblks=%zu\n", info.arena, info.uordblks, info.fordblks);
	printf("smblks=%zu\nfsmblks=%zu\nhblks=%zu\nhblkhd=%zu\n", info.smblks, info.fsmblks,
	       info.hblks, info.hblkhd);
	ready_until_advanced();
	malloc_trim(0);
	ready();
}

#endif
