// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lab.h"

static int dive(int left)
{
	char ballast[992] = { 0 };

	if (left == 0) {
		checkpoint("at the bottom");
		return 0;
	}
	return dive(left - 1) + ballast[0];
}

int main(int argc, char **argv)
{
	checkpoint("before the dive");
	return dive(atoi(argv[argc - 1]));
}
