// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lab.h"

int counter = 42;
char table[64 * 1024];

int main(void)
{
	int local = 0;
	char *block = malloc(100);

	printf("stack = %p\n", &local);
	printf("library = %p\n", stdout);
	printf("heap = %p\n", block);
	printf("bss = %p\n", table);
	printf("data = %p\n", &counter);
	printf("text = %p\n", main);
	checkpoint("everything is in place");
}
