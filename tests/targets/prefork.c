// SPDX-License-Identifier: GPL-2.0
/*
 * prefork [hugetlb | wait]: fills a table and forks. The child writes to some of it and
 * exits; then the parent writes to some too. With `wait`, the child waits to be advanced.
 */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "target.h"

#define TABLE_PAGES 64
#define HUGE (2 * MIB)
#define APART __attribute__((noinline))

volatile char table[TABLE_PAGES * PAGE] __attribute__((aligned(PAGE)));

static APART void bump_hits(void)
{
	for (size_t page = 0; page < TABLE_PAGES; page += 8)
		table[page * PAGE]++; /* every 8th page */
}

static APART void reload(void)
{
	must(read(open("/dev/zero", O_RDONLY), (void *)(table + PAGE), 3 * PAGE) == 3 * PAGE);
}

static APART void poke_huge(volatile char *page)
{
	page[5 * PAGE] = 1;
}

static APART void tidy(void)
{
	for (size_t page = 0; page < 5; page++)
		table[page * PAGE] = 0;
}

static char *huge_page(int flags)
{
	char *page = mmap((void *)0x10000000000, HUGE, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | flags, -1, 0);

	must(page != MAP_FAILED);
	return memset(page, 1, HUGE);
}

int main(int argc, char **argv)
{
	const char *const mode = argc > 1 ? argv[1] : "";
	char *const huge = huge_page(strcmp(mode, "hugetlb") ? 0 : MAP_HUGETLB);
	int status;

	memset((void *)table, 1, sizeof(table));
	if (!fork()) {
		if (!strcmp(mode, "wait")) {
			fact_number("child", getpid());
			ready_until_advanced();
		}
		bump_hits();
		reload();
		poke_huge(huge);
		_exit(0);
	}
	must(wait(&status) > 0 && status == 0);
	tidy();
	return 0;
}
