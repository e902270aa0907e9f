// SPDX-License-Identifier: GPL-2.0
/*
 * Address spaces, each large in one way: resident MIB, forked MIB, vmas COUNT, sparse GIB,
 * deserts COUNT, blocks COUNT, or libraries COUNT, which copies $LIBRARY into $TMPDIR so often.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "target.h"

#define GIB (1024 * MIB)

/* Maps small pages, and touches one in every stride. */
static char *touch(size_t size, size_t stride)
{
	char *start = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	must(start != MAP_FAILED);
	must(madvise(start, size, MADV_NOHUGEPAGE) == 0);
	for (size_t offset = 0; offset < size; offset += stride)
		start[offset] = 1;
	fact_address("start", start);
	fact_address("end", start + size);
	return start;
}

/* Neighbours differ in protection, or the kernel would merge them. */
static void make_vmas(size_t count)
{
	char *start = touch(count * PAGE, PAGE);

	for (size_t page = 0; page < count; page += 2)
		must(mprotect(start + page * PAGE, PAGE, PROT_READ) == 0);
}

/* Regions of 15 GiB with one page each, kept apart by holes. */
static void make_deserts(size_t count)
{
	const size_t size = 15 * GIB;
	char *start = touch(count * size, size);

	for (size_t i = 1; i <= count; i++)
		must(munmap(start + i * size - PAGE, PAGE) == 0);
}

/* Returns in the child, which has copied one page in 64. */
static void fork_and_write(size_t size)
{
	char *start = touch(size, PAGE);
	const pid_t child = fork();

	must(child >= 0);
	if (child)
		for (;;)
			pause();
	for (size_t offset = 0; offset < size; offset += 64 * PAGE)
		start[offset] = 2;
	fact_number("child", getpid());
}

static void allocate(size_t count)
{
	static void **volatile newest;

	for (size_t i = 0; i < count; i++) {
		void **block = malloc(16 + i % 500);

		must(block);
		*block = newest;
		newest = block;
	}
}

/* The loader would take links to one file for one library. */
static void load_copies(size_t count)
{
	const char *library = getenv("LIBRARY"), *directory = getenv("TMPDIR");
	int original;

	must(library && directory);
	original = open(library, O_RDONLY);
	for (size_t i = 0; i < count; i++) {
		char path[PATH_MAX];
		off_t offset = 0;
		int copy;

		snprintf(path, sizeof(path), "%s/lib%zu.so", directory, i);
		copy = creat(path, 0644);
		must(sendfile(copy, original, &offset, INT_MAX) > 0 && close(copy) == 0);
		must(dlopen(path, RTLD_LAZY));
	}
}

int main(int argc, char **argv)
{
	size_t amount;

	must(argc == 3);
	amount = strtoul(argv[2], NULL, 10);
	if (!strcmp(argv[1], "resident"))
		touch(amount * MIB, PAGE);
	else if (!strcmp(argv[1], "forked"))
		fork_and_write(amount * MIB);
	else if (!strcmp(argv[1], "sparse"))
		touch(amount * GIB, GIB);
	else if (!strcmp(argv[1], "deserts"))
		make_deserts(amount);
	else if (!strcmp(argv[1], "vmas"))
		make_vmas(amount);
	else if (!strcmp(argv[1], "blocks"))
		allocate(amount);
	else if (!strcmp(argv[1], "libraries"))
		load_copies(amount);
	else
		errx(2, "no shape is called %s", argv[1]);
	ready();
}
