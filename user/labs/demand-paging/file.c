// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "lab.h"

#define SIZE (64 * PAGE)

static void read_one_byte(int fd)
{
	volatile char *file = mmap(NULL, SIZE, PROT_READ, MAP_PRIVATE, fd, 0);
	struct rusage before, after;
	unsigned char cached;

	mincore((void *)(file + SIZE / 2), PAGE, &cached);
	getrusage(RUSAGE_SELF, &before);
	(void)file[SIZE / 2];
	getrusage(RUSAGE_SELF, &after);
	printf("first = %p\nend = %p\n", file, file + SIZE);
	printf("cached = %d\n", cached & 1);
	printf("major = %ld\n", after.ru_majflt - before.ru_majflt);
	checkpoint("one byte is read");
	munmap((void *)file, SIZE);
}

int main(void)
{
	static char page[PAGE];
	const char *directory = getenv("TMPDIR") ?: "/var/tmp";
	int fd = open(directory, O_TMPFILE | O_RDWR, 0600);

	for (int i = 0; i < SIZE / PAGE; i++)
		write(fd, page, PAGE);
	fsync(fd);
	read_one_byte(fd);
	posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED); /* out of RAM */
	read_one_byte(fd);
}
