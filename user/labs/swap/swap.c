// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <sys/mman.h>

#include "lab.h"

_Alignas(PAGE) char pages[16][PAGE];

int main(void)
{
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
