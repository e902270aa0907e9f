// SPDX-License-Identifier: GPL-2.0
/*
 * Touches known pages of a small mapping, a few each time that it is advanced, for watch to light.
 * With an argument, it takes that as its name and maps a file called so.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "target.h"

#define LAMPS 12
#define DESERT ((size_t)1 << 40)

int counter = 42;

/* Between two holes, so that it merges with nothing. */
static volatile char *map_alone(size_t size)
{
	char *start = mmap(NULL, size + 2 * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	must(start != MAP_FAILED);
	must(mprotect(start, PAGE, PROT_NONE) == 0);
	must(mprotect(start + PAGE + size, PAGE, PROT_NONE) == 0);
	return start + PAGE;
}

static void take_name(const char *name)
{
	const int fd = open(name, O_RDWR | O_CREAT, 0600);

	must(fd >= 0 && mmap(NULL, PAGE, PROT_READ, MAP_SHARED, fd, 0) != MAP_FAILED);
	must(prctl(PR_SET_NAME, name) == 0);
}

static void pause_for_test(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_SELF, &usage) == 0);
	fact_number("faults", usage.ru_minflt + usage.ru_majflt);
	ready_until_advanced();
}

/* The child writes first, so that it gets the copy and the parent is left the original. */
static void fork_and_write(volatile char *page)
{
	int written[2];
	pid_t child;
	char byte;

	must(pipe(written) == 0 && (child = fork()) >= 0);
	if (!child) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
		*page = 2;
		must(write(written[1], "", 1) == 1);
		for (;;)
			pause();
	}
	must(read(written[0], &byte, 1) == 1);
	*page = 3;
	fact_number("child", child);
}

int main(int argc, char **argv)
{
	volatile char *lamps, *desert;

	must(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0);
	lamps = map_alone(LAMPS * PAGE);
	desert = map_alone(DESERT);
	if (argc > 1)
		take_name(argv[1]);
	lamps[0] = lamps[11 * PAGE] = desert[DESERT / 3] = 1;
	fact_address("lamps", lamps);
	fact_address("desert", desert);
	fact_address("oasis", desert + DESERT / 3 / PAGE * PAGE);
	fact_address("counter", &counter);
	pause_for_test();

	lamps[2 * PAGE] = lamps[3 * PAGE] = lamps[5 * PAGE];
	pause_for_test();

	must(madvise((char *)lamps + 11 * PAGE, PAGE, MADV_DONTNEED) == 0);
	lamps[8 * PAGE] = 1;
	pause_for_test();

	fork_and_write(lamps);
	pause_for_test();
	return 7;
}
