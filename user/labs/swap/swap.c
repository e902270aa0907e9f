// SPDX-License-Identifier: GPL-2.0
#include <sched.h>
#include <string.h>
#include <sys/mman.h>

#include "lab.h"

_Alignas(PAGE) char pages[16][PAGE];

int main(void)
{
	cpu_set_t here = { 0 };

	/* New pages wait on a CPU's own list, out of other CPUs' reach. */
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);

	memset(pages, 'A', sizeof(pages));
	printf("first = %p\nend = %p\n", pages, pages + 16);
	checkpoint("16 pages are written");

	madvise(pages, 8 * PAGE, MADV_PAGEOUT);
	checkpoint("8 are pushed out");

	long before = faults_so_far();
	char letter = pages[0][0];

	printf("faults = %ld\n", faults_so_far() - before);
	printf("letter = %c\n", letter);
	checkpoint("the first is read again");
}
