// SPDX-License-Identifier: GPL-2.0
/* Binds a slot before the program's entry point, whether or not the system's libraries do. */
#include <unistd.h>

static __attribute__((constructor)) void bind_early(void)
{
	getpgrp();
}
