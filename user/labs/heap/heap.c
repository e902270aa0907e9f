// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lab.h"

int main(void)
{
	checkpoint("main has begun");

	char *small = malloc(24), *a = malloc(2000), *b = malloc(2000);
	char *fence = malloc(100);

	printf("small = %p\na = %p\n", small, a);
	printf("b = %p\nfence = %p\n", b, fence);
	checkpoint("four blocks are allocated");

	free(small);
	free(a);
	free(b);
	checkpoint("three are freed");

	printf("again = %p\n", malloc(24));
	printf("piece = %p\n", malloc(1200));
	checkpoint("two more are allocated");

	char *large = malloc(1 << 20);

	printf("large = %p\n", large);
	checkpoint("a megabyte is allocated");
	free(large);
	checkpoint("and freed");
}
