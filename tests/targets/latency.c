// SPDX-License-Identifier: GPL-2.0
/*
 * latency MIB ROUNDS: times this process's own mmap calls and page faults while another process
 * reads its MIB MiB over and over. Prints "READER mmap|fault MEDIAN P99", in microseconds.
 */
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "clock.h"
#include "module-client.h"

/* In each turn, which is short: one slow spell of the machine must not fill a reader's tail. */
#define MMAPS 10 /* under smaps each takes as long as a walk */
#define FAULTS 300
/* Waiting for smaps to end its turn slows the next few faults, whoever's turn comes next. */
#define FAULTS_UNTIMED 10

enum reader {
	NOBODY,
	SMAPS,
	MODULE,
	READERS
};

struct turn {
	atomic_int wanted, working; /* enum reader */
};

static struct turn *turn;

static char *ballast;
static size_t ballast_size;

static char *map(size_t size, int flags)
{
	char *start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);

	must(start != MAP_FAILED);
	return start;
}

static void run_on(int cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	must(sched_setaffinity(0, sizeof(one), &one) == 0);
}

static __attribute__((noreturn)) void read_parent(void)
{
	static struct answer answer;
	char path[64];
	int smaps;

	must(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
	run_on(1);
	snprintf(path, sizeof(path), "/proc/%d/smaps", getppid());
	must((smaps = open(path, O_RDONLY)) >= 0);
	answer.fd = open_on(RECORDS, getppid());

	for (;;) {
		const int reader = atomic_load(&turn->wanted);

		turn->working = reader;
		if (reader == SMAPS) {
			must(lseek(smaps, 0, SEEK_SET) == 0);
			while (read(smaps, answer.buffer, sizeof(answer.buffer)) > 0)
				continue;
		} else if (reader == MODULE) {
			for (ask(&answer, VMVIEW_QUERY_RUNS); next_record(&answer);)
				continue;
		}
	}
}

/* Work between two calls, or the second would mostly slip in before the reader had woken. */
static void work(double duration)
{
	for (double end = microseconds() + duration; microseconds() < end;)
		continue;
}

static double time_mmap(void)
{
	double start, took;
	char *page;

	work(1000);
	start = microseconds();
	page = map(PAGE, MAP_PRIVATE);
	took = microseconds() - start;
	must(munmap(page, PAGE) == 0);
	return took;
}

/* In the very tables that are being walked. */
static double time_fault(void)
{
	static size_t count;
	volatile char *page = ballast + ++count * 7919 * PAGE % ballast_size;
	double start;

	must(madvise((char *)page, PAGE, MADV_DONTNEED) == 0);
	work(50);
	start = microseconds();
	*page = 1;
	return microseconds() - start;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* The readers take turns, in an order that rotates, so that the machine treats all alike. */
static void measure(const char *what, double (*time_one)(void), size_t untimed, size_t each_round,
		    size_t rounds)
{
	static const char *const names[READERS] = { "nobody", "smaps", "module" };
	const size_t count = each_round * rounds;
	double(*times)[count] = calloc(READERS, sizeof(*times));

	must(times);
	for (size_t done = 0; done < count; done += each_round) {
		for (size_t place = 0; place < READERS; place++) {
			const int reader = (int)((done / each_round + place) % READERS);

			for (turn->wanted = reader; turn->working != reader;)
				continue;
			for (size_t i = 0; i < untimed; i++)
				time_one();
			for (size_t i = 0; i < each_round; i++)
				times[reader][done + i] = time_one();
		}
	}
	for (int reader = 0; reader < READERS; reader++) {
		qsort(times[reader], count, sizeof(double), compare);
		printf("%s %s %.1f %.1f\n", names[reader], what, times[reader][count / 2],
		       times[reader][count * 99 / 100]);
	}
	free(times);
}

int main(int argc, char **argv)
{
	size_t rounds;
	pid_t reader;

	must(argc == 3 && (ballast_size = strtoul(argv[1], NULL, 10) * MIB));
	must((rounds = strtoul(argv[2], NULL, 10)));
	turn = (void *)map(PAGE, MAP_SHARED);
	must((reader = fork()) >= 0);
	if (!reader)
		read_parent();

	run_on(0);
	ballast = map(ballast_size, MAP_PRIVATE);
	must(madvise(ballast, ballast_size, MADV_NOHUGEPAGE) == 0);
	must(madvise(ballast, ballast_size, MADV_POPULATE_WRITE) == 0);
	measure("mmap", time_mmap, 0, MMAPS, rounds);
	measure("fault", time_fault, FAULTS_UNTIMED, FAULTS, rounds);
	must(kill(reader, SIGKILL) == 0 && waitpid(reader, NULL, 0) == reader);
	return 0;
}
