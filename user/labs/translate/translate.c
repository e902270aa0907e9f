// SPDX-License-Identifier: GPL-2.0
#include <sys/mman.h>

#include "lab.h"

int counter = 42;
_Alignas(PAGE) char pages[8][PAGE];

int main(void)
{
	int fd = memfd_create("one page", 0);
	char *one, *two;

	counter++;
	printf("counter = %p\n", &counter);
	checkpoint("counter is 43");

	for (int i = 0; i < 8; i++)
		pages[i * 3 % 8][0] = 1; /* 0, 3, 6, 1, 4, 7, 2, 5 */
	printf("first = %p\nend = %p\n", pages, pages + 8);
	checkpoint("8 pages are written");

	ftruncate(fd, PAGE);
	one = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	two = mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0);
	*one = 'Z';
	printf("one = %p\ntwo = %p\nseen = %c\n", one, two, *two);
	checkpoint("one page is mapped twice");
}
