// SPDX-License-Identifier: GPL-2.0
/* The demonstration's small program: something in each classic segment. */
#include <stdlib.h>
#include <string.h>

#include "target.h"

const char banner[] = "hello, memory";
int counter = 42;
char table[16 * PAGE];
char *small, *large;

int main(void)
{
	small = strdup(banner);
	large = malloc(MIB);
	must(small && large);
	memset(large, 1, 3 * PAGE);
	table[8 * PAGE] = 1;
	ready();
}
