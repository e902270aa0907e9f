// SPDX-License-Identifier: GPL-2.0
/*
 * storm faults THREADS PAGES   each thread writes to that many fresh pages
 * storm churn THREADS ROUNDS   each maps, populates, touches and unmaps, and calls getppid
 * storm files 1 COUNT          renames a file in this directory, and maps and reads it
 * storm calls 1 COUNT          calls getppid
 * With STORM_WAIT set, it starts its threads and waits to be advanced. It reports the
 * nanoseconds that the work took.
 */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>

#include "target.h"

#define THREADS_MAX 128
#define CHURN_PAGES 8

static size_t amount;
static pthread_barrier_t gate;
static void (*work)(void);

static volatile char *pages_map(size_t pages, int flags)
{
	char *start = mmap(NULL, pages * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);

	must(start != MAP_FAILED);
	return start;
}

static __attribute__((noinline)) void touch(volatile char *start, size_t pages)
{
	for (size_t i = 0; i < pages; i++)
		start[i * PAGE] = 1;
}

static void faults(void)
{
	touch(pages_map(amount, 0), amount);
}

static void churn(void)
{
	for (size_t round = 0; round < amount; round++) {
		volatile char *start = pages_map(CHURN_PAGES, round % 2 ? MAP_POPULATE : 0);

		touch(start, CHURN_PAGES);
		must(munmap((void *)start, CHURN_PAGES * PAGE) == 0);
		getppid();
	}
}

static void files(void)
{
	char old[32] = "first", new[sizeof(old)];
	const int fd = open(old, O_RDWR | O_CREAT, 0600);

	must(write(fd, "", 1) == 1);
	for (size_t i = 0; i < amount; i++) {
		const volatile char *start;

		snprintf(new, sizeof(new), "file-%zu", i);
		must(rename(old, new) == 0);
		memcpy(old, new, sizeof(old));
		start = mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0);
		must(start != MAP_FAILED && !*start && munmap((void *)start, PAGE) == 0);
	}
}

static void calls(void)
{
	for (size_t i = 0; i < amount; i++)
		getppid();
}

static void *worker(void *unused)
{
	pthread_barrier_wait(&gate);
	work();
	return unused;
}

static intmax_t now(void)
{
	struct timespec time;

	must(clock_gettime(CLOCK_MONOTONIC, &time) == 0);
	return time.tv_sec * (intmax_t)1000000000 + time.tv_nsec;
}

int main(int argc, char **argv)
{
	pthread_t threads[THREADS_MAX];
	unsigned int count;
	intmax_t start;

	must(argc == 4 && prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0);
	work = !strcmp(argv[1], "faults") ? faults :
	       !strcmp(argv[1], "churn")  ? churn :
	       !strcmp(argv[1], "files")  ? files :
					    calls;
	count = (unsigned int)strtoul(argv[2], NULL, 10);
	amount = strtoul(argv[3], NULL, 10);
	must(count && count <= THREADS_MAX && pthread_barrier_init(&gate, NULL, count) == 0);
	for (unsigned int i = 1; i < count; i++)
		must(pthread_create(&threads[i], NULL, worker, NULL) == 0);
	if (getenv("STORM_WAIT"))
		ready_until_advanced();
	start = now();
	worker(NULL);
	for (unsigned int i = 1; i < count; i++)
		must(pthread_join(threads[i], NULL) == 0);
	fact_number("ns", now() - start);
	return 0;
}
