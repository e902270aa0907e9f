// SPDX-License-Identifier: GPL-2.0
#include <time.h>

static void what_time(void)
{
	time(NULL);
}

int main(void)
{
	what_time();
}
