// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "lab.h"

int main(void)
{
	volatile char *block = mmap(NULL, 64 * PAGE, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long before;

	printf("first = %p\nend = %p\n", block, block + 64 * PAGE);
	checkpoint("64 pages are mapped");

	before = faults_so_far();
	for (int page = 0; page < 4; page++)
		block[page * PAGE] = 1;
	printf("faults = %ld\n", faults_so_far() - before);
	checkpoint("4 pages are written");

	for (int page = 32; page < 40; page++)
		(void)block[page * PAGE];
	checkpoint("8 more are read");
}
