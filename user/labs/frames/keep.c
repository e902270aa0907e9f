// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

__attribute__((noinline)) int keep(int precious)
{
	return precious + getpid(); /* needed after the call */
}

int main(void)
{
	keep(7);
}
