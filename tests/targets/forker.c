// SPDX-License-Identifier: GPL-2.0
/*
 * A parent and child whose pages have known fates. The argument picks the kind of page:
 * small, thp, hugetlb or ksm. With small pages, SIGUSR1 makes the child change some more.
 */
#include <string.h>
#include <sys/mman.h>

#include "target.h"

#define HUGE (2 * MIB)

static char *map(size_t size, int flags, int advice)
{
	/* Spare room for alignment, which also keeps neighbours from merging. */
	const size_t spare = flags & MAP_HUGETLB ? 0 : 2 * HUGE;
	char *start = mmap(NULL, size + spare, PROT_NONE, MAP_ANONYMOUS | flags, -1, 0);

	must(start != MAP_FAILED);
	if (spare)
		start += HUGE - (uintptr_t)start % HUGE;
	must(mprotect(start, size, PROT_READ | PROT_WRITE) == 0);
	must(!advice || madvise(start, size, advice) == 0);
	return start;
}

static void fact_range(const char *name, const char *start, size_t size)
{
	printf("%s=%p-%p\n", name, (const void *)start, (const void *)(start + size));
}

static void write_pages(char *start, size_t first, size_t count)
{
	for (size_t page = first; page < first + count; page++)
		((volatile char *)start)[page * PAGE] = (char)(page % 255 + 1);
}

static void read_pages(const char *start, size_t first, size_t count)
{
	for (size_t page = first; page < first + count; page++)
		(void)((const volatile char *)start)[page * PAGE];
}

/* Returns in the child, which speaks for both once the parent is asleep. */
static void fork_and_wait(void (*in_parent)(void))
{
	int done[2];
	char byte;

	must(pipe(done) == 0 && fflush(stdout) == 0);
	switch (fork()) {
	case -1:
		err(1, "fork");
	case 0:
		close(done[1]);
		must(read(done[0], &byte, 1) == 0);
		fact_number("child", getpid());
		return;
	default:
		if (in_parent)
			in_parent();
		close(done[1]);
		for (;;)
			pause();
	}
}

static char *mixed;

static void parent_writes(void)
{
	write_pages(mixed, 40, 3);
	write_pages(mixed, 0, 2);
}

/*
 * `big` is 64 MiB, filled before fork. Of the 64 pages of `mixed`, 0-29 are filled and 30-33
 * only read. The parent copies 0-1 and fills 40-42. The child reuses 0, copies 2-6, drops 7,
 * fills 50-55, and moves `moved`.
 */
static void small_pages(void)
{
	char *big = map(64 * MIB, MAP_PRIVATE, MADV_NOHUGEPAGE);
	char *moved = map(8 * PAGE, MAP_PRIVATE, 0), *to = map(8 * PAGE, MAP_PRIVATE, 0);
	char *swapped = map(8 * PAGE, MAP_PRIVATE, 0), *came;

	mixed = map(64 * PAGE, MAP_PRIVATE, 0);
	write_pages(big, 0, 64 * MIB / PAGE);
	write_pages(moved, 0, 8);
	write_pages(mixed, 0, 30);
	read_pages(mixed, 30, 4);
	write_pages(swapped, 0, 8);
	fact_range("big", big, 64 * MIB);
	fact_range("mixed", mixed, 64 * PAGE);
	fact_range("moved", moved, 8 * PAGE);
	fact_range("swapped", swapped, 8 * PAGE);
	fact_address("moved_to", to);
	must(madvise(swapped, 8 * PAGE, MADV_PAGEOUT) == 0);
	fork_and_wait(parent_writes);
	write_pages(mixed, 0, 1);
	write_pages(mixed, 2, 5);
	must(madvise(mixed + 7 * PAGE, PAGE, MADV_DONTNEED) == 0);
	write_pages(mixed, 50, 6);
	must(mremap(moved, 8 * PAGE, 8 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
	ready_until_advanced();

	write_pages(big, 100, 10);
	write_pages(mixed, 56, 2);
	read_pages(swapped, 0, 1);
	must(madvise(mixed + 50 * PAGE, 3 * PAGE, MADV_PAGEOUT) == 0);
	must(mprotect(mixed, 64 * PAGE, PROT_READ) == 0);
	came = map(5 * PAGE, MAP_SHARED, 0);
	write_pages(came, 0, 5);
	fact_range("came", came, 5 * PAGE);
	must(munmap(to, 8 * PAGE) == 0);
}

/* The child writes one byte to the second of two huge pages. */
static void huge_pages(int flags, int advice)
{
	char *big = map(2 * HUGE, MAP_PRIVATE | flags, advice);

	write_pages(big, 0, 2 * HUGE / PAGE);
	fact_range("big", big, 2 * HUGE);
	fork_and_wait(NULL);
	big[HUGE + 5 * PAGE] = 0;
}

/* Both sides fill 16 pages alike, after fork. */
static void ksm_parent(void)
{
	write_pages(mixed, 0, 16);
}

static void ksm_pages(void)
{
	mixed = map(16 * PAGE, MAP_PRIVATE, MADV_MERGEABLE);
	fact_range("big", mixed, 16 * PAGE);
	fork_and_wait(ksm_parent);
	write_pages(mixed, 0, 16);
}

int main(int argc, char **argv)
{
	must(argc == 2);
	if (!strcmp(argv[1], "small"))
		small_pages();
	else if (!strcmp(argv[1], "thp"))
		huge_pages(0, MADV_HUGEPAGE);
	else if (!strcmp(argv[1], "hugetlb"))
		huge_pages(MAP_HUGETLB, 0);
	else if (!strcmp(argv[1], "ksm"))
		ksm_pages();
	else
		errx(2, "no kind of page is called %s", argv[1]);
	ready();
}
