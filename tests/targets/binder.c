// SPDX-License-Identifier: GPL-2.0
/*
 * Has a GOT slot of each kind. It opens each argument with dlopen (dlmopen after a "+"), and
 * calls getppid for the first time only when advanced. With ADVICE set to a number, it gives that
 * to madvise for each such library's GOT.
 */
#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#include "target.h"

/* Data with relocations: enough of it to fill more than one bitmap of RELR. */
#define TEN(x) x, x, x, x, x, x, x, x, x, x
int counter = 42;
int *pointers[] = { TEN(TEN(&counter)), NULL, &counter };
char table[16 * PAGE];

static void open_library(const char *name)
{
#if defined(STATIC) || !defined(__GLIBC__)
	errx(1, "this variant cannot open %s", name);
#else
	const struct link_map *map =
		*name == '+' ? dlmopen(LM_ID_NEWLM, name + 1, RTLD_LAZY) : dlopen(name, RTLD_LAZY);
	const char *advice = getenv("ADVICE");

	must(map);
	/* In a small library the GOT directly follows the dynamic section. */
	if (advice)
		must(!madvise((void *)((uintptr_t)map->l_ld & -PAGE), 2 * PAGE,
			      (int)strtol(advice, NULL, 10)));
#endif
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		open_library(argv[i]);
	table[8 * PAGE] = 1;
	fact_number("length", (intmax_t)strlen(argv[0]));
	fact_number("time", time(NULL));
	fact_number("uid", getuid());
	fact_address("free", (const void *)free);
	fact_address("counter", &counter);
	fact_address("pointers", pointers);
	fact_address("stdout", stdout);
	ready_until_advanced();
	fact_number("parent", getppid());
	ready();
}
