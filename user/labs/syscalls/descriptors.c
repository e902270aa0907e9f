// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>

#include "lab.h"

int main(void)
{
	int first = open("/dev/null", O_RDONLY);
	int second = open("/dev/zero", O_RDONLY);

	close(first);
	printf("first = %d\nsecond = %d\n", first, second);
	printf("third = %d\n", open("/dev/full", O_RDONLY));
	checkpoint("waiting in read(0, ...)");
}
