// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

static void first(void)
{
	getpid();
}

static void second(void)
{
	getpid();
}

int main(void)
{
	first();
	second();
	if (getpid() < 0)
		pause(); /* never happens */
}
