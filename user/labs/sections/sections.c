// SPDX-License-Identifier: GPL-2.0
#include "lab.h"

int counter = 42;
const char motto[] = "read only";
char table[1024 * 1024];

int main(void)
{
	static int calls = 1, errors;

	table[500000] = 1;
	printf("calls = %p\nerrors = %p\n", &calls, &errors);
	printf("literal = %p\n", "hello");
	checkpoint("one byte of the table is written");
}
