// SPDX-License-Identifier: GPL-2.0
#include "model/ending.h"

#include <sys/wait.h>

#include "model/syscall.h"

char *ending_describe(int status)
{
	return WIFSIGNALED(status) ?
		       g_strdup_printf("was killed by %s", signal_name(WTERMSIG(status))) :
		       g_strdup_printf("exited with status %d", WEXITSTATUS(status));
}
