// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

static int leave(void)
{
	int secret = 1234;

	return secret;
}

static int find(void)
{
	int never_set;

	return never_set; /* NOLINT: a bug, on purpose */
}

int main(void)
{
	leave();
	printf("found = %d\n", find());
}
