// SPDX-License-Identifier: GPL-2.0
/* An allocator to preload that is not glibc's. It never frees. */
#include <stdlib.h>

static _Alignas(16) char pool[1 << 20];
static size_t used;

void *malloc(size_t size)
{
	char *block = pool + used;

	used += (size + 15) & ~(size_t)15;
	return used <= sizeof(pool) ? block : NULL;
}

void free(__attribute__((unused)) void *ptr)
{
}
