// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

static void through_libc(void)
{
	getpid();
}

static void by_hand(void)
{
	int number = 20; /* getpid, in the 32-bit table */

	asm volatile("int $0x80" : "+a"(number));
}

int main(void)
{
	through_libc();
	by_hand();
}
