// SPDX-License-Identifier: GPL-2.0
#include "lab.h"

extern int total;
void tally(void);

int main(void)
{
	tally();
	printf("total = %d\n", total);
	checkpoint("the library has been called");
}
