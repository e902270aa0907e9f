// SPDX-License-Identifier: GPL-2.0
/* For LD_PRELOAD: it has two of libc's functions, and a thread-local variable. */
#include <unistd.h>

__thread int calls;

uid_t getuid(void)
{
	return 1234 + (uid_t)calls++;
}

pid_t getppid(void)
{
	return 1;
}
