// SPDX-License-Identifier: GPL-2.0
/* module-cases CASE: tries the module's binary files on itself and its children. */
#include <linux/mempolicy.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "module-client.h"

#define STRIPES 3000 /* VMAs enough for many reads and many holds of the lock */
#define KTHREADD 2

static struct answer first, second;

static char *map(size_t size, int advice)
{
	char *region = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(region != MAP_FAILED && madvise(region, size, advice) == 0);
	return region;
}

static char *map_stripes(void)
{
	char *region = map(STRIPES * PAGE, MADV_NOHUGEPAGE);

	for (size_t i = 1; i < STRIPES; i += 2)
		must(mprotect(region + i * PAGE, PAGE, PROT_READ) == 0);
	return region;
}

static void limit_to(struct answer *answer, const char *start, size_t size)
{
	must(choose(answer->fd, VMVIEW_SEEK_START, (uintptr_t)start) >= 0);
	must(choose(answer->fd, VMVIEW_SEEK_END, (uintptr_t)start + size) >= 0);
}

static size_t count_rest(struct answer *answer)
{
	size_t count = 0;

	while (next_record(answer))
		count++;
	return count;
}

/* A child that sleeps, and runs sleep(1) in its place once a byte is written to @control. */
static pid_t start_child(int *control)
{
	int ends[2];
	pid_t child;
	char byte;

	must(pipe2(ends, O_CLOEXEC) == 0 && (child = fork()) >= 0);
	if (!child) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && read(ends[0], &byte, 1) == 1);
		execlp("sleep", "sleep", "1000", NULL);
		_exit(1);
	}
	close(ends[0]);
	*control = ends[1];
	return child;
}

static void make_zombie(pid_t child)
{
	siginfo_t info;

	must(kill(child, SIGKILL) == 0 && waitid(P_PID, child, &info, WEXITED | WNOWAIT) == 0);
}

static void bad_requests(void)
{
	int fd = open(RECORDS, O_RDONLY), memory = open(MEMORY, O_RDONLY), control;
	pid_t zombie = start_child(&control);

	must_fail(open(RECORDS, O_RDWR), EACCES);
	must_fail(read(fd, first.buffer, VMVIEW_READ_MIN), EINVAL);
	must_fail(pread(memory, first.buffer, 1, PAGE), EINVAL);
	must_fail(choose(fd, VMVIEW_SEEK_QUERY, VMVIEW_QUERY_RUNS), EINVAL);
	must_fail(choose(fd, VMVIEW_SEEK_VERSION, VMVIEW_ABI_VERSION + 1), EPROTO);
	must(choose(fd, VMVIEW_SEEK_VERSION, VMVIEW_ABI_VERSION) >= 0);

	must_fail(choose(fd, VMVIEW_SEEK_PID, 0), ESRCH);
	must_fail(choose(fd, VMVIEW_SEEK_PID, (1ULL << 32) + 1), ESRCH);
	must_fail(choose(fd, VMVIEW_SEEK_PID, KTHREADD), ENXIO);
	make_zombie(zombie);
	must_fail(choose(fd, VMVIEW_SEEK_PID, zombie), EOWNERDEAD);
	must(waitpid(zombie, NULL, 0) == zombie);
	must_fail(choose(fd, VMVIEW_SEEK_PID, zombie), ESRCH);

	must(choose(fd, VMVIEW_SEEK_PID, getpid()) >= 0);
	must_fail(lseek(fd, 12345, SEEK_SET), EINVAL);
	must_fail(lseek(fd, -1, SEEK_SET), EINVAL);
	must_fail(lseek(fd, VMVIEW_SEEK(VMVIEW_SEEK_PID, 1), SEEK_CUR), EINVAL);
	must_fail(choose(fd, 99, 1), EINVAL);
	must_fail(choose(fd, VMVIEW_SEEK_QUERY, 0), EINVAL);
	must_fail(choose(fd, VMVIEW_SEEK_QUERY, (1ULL << 32) + VMVIEW_QUERY_RUNS), EINVAL);
	must_fail(choose(memory, VMVIEW_SEEK_QUERY, VMVIEW_QUERY_RUNS), EINVAL);

	/* A failed read loses nothing. */
	first.fd = fd;
	ask(&first, VMVIEW_QUERY_PROCESS);
	must_fail(read(fd, first.buffer, VMVIEW_READ_MIN - 1), EINVAL);
	must_fail(syscall(SYS_read, fd, NULL, VMVIEW_READ_MIN), EFAULT);
	must(count_rest(&first) == 1 && !errno);

	limit_to(&first, first.buffer + 1, 0);
	ask(&first, VMVIEW_QUERY_FRAMES);
	must(count_rest(&first) == 0 && !errno);
}

static void must_be_stale_after(bool exec)
{
	int control;
	pid_t child = start_child(&control);
	int memory = open_on(MEMORY, child);
	char byte;

	first.fd = open_on(RECORDS, child);
	ask(&first, VMVIEW_QUERY_RUNS);
	must(next_record(&first));
	if (exec) {
		must(write(control, "", 1) == 1);
		while (pread(memory, &byte, 1, (off_t)&byte) == 1)
			sched_yield();
	} else {
		make_zombie(child);
	}
	must(count_rest(&first) < STRIPES && errno == ESTALE);
	must_fail(pread(memory, &byte, 1, (off_t)&byte), ESTALE);
	ask(&first, VMVIEW_QUERY_REGISTERS);
	must(count_rest(&first) == 0 && errno == ESTALE);
}

static void exit_and_exec(void)
{
	map_stripes();
	must_be_stale_after(false);
	must_be_stale_after(true);
}

static const struct vmview_vma *next_vma(struct answer *answer)
{
	const struct vmview_vma *vma = next_record(answer);

	must(vma && type_of(vma) == VMVIEW_RECORD_VMA);
	return vma;
}

static void two_readers(void)
{
	int control;
	char *stripes = map_stripes();
	pid_t child = start_child(&control);

	for (size_t i = 0; i < STRIPES; i += 2)
		stripes[i * PAGE] = 1;
	first.fd = open_on(RECORDS, getpid());
	second.fd = open_on(RECORDS, child);
	limit_to(&first, stripes, STRIPES * PAGE);
	limit_to(&second, stripes, STRIPES * PAGE);
	ask(&first, VMVIEW_QUERY_TOTALS);
	ask(&second, VMVIEW_QUERY_TOTALS);

	for (size_t i = 0; i < STRIPES; i++) {
		const struct vmview_vma *mine = next_vma(&first), *childs = next_vma(&second);

		must(i == 0 || mine->start == (uintptr_t)stripes + i * PAGE);
		must(childs->start == mine->start && childs->usage.rss == 0);
		must(mine->usage.rss == (i % 2 ? 0 : PAGE));
	}
	must(!next_record(&first) && !next_record(&second));

	/* Neither neighbour of a range belongs to it. */
	limit_to(&first, stripes + PAGE, PAGE);
	ask(&first, VMVIEW_QUERY_LAYOUT);
	must(next_vma(&first)->start == (uintptr_t)stripes + PAGE && !next_record(&first));
}

static void read_memory(void)
{
	const size_t size = 5 * MIB + 2 * PAGE;
	char *data = map(size, MADV_HUGEPAGE), *copy = map(size, MADV_NORMAL);
	char *edge = map(4 * PAGE, MADV_NORMAL);
	int memory = open_on(MEMORY, getpid());
	unsigned char resident;

	/* Over small and huge pages, from an odd address, into a buffer that faults as it fills. */
	for (size_t i = 0; i < size; i += 61)
		data[i] = (char)(i % 251);
	must(pread(memory, copy, size - 3, (off_t)data + 3) == (ssize_t)size - 3);
	must(memcmp(copy, data + 3, size - 3) == 0);

	edge[0] = edge[2 * PAGE] = edge[3 * PAGE] = 1;
	must(mprotect(edge + 2 * PAGE, PAGE, PROT_NONE) == 0 && munmap(edge + 3 * PAGE, PAGE) == 0);
	must(pread(memory, copy, 2 * PAGE, (off_t)edge + 8) == PAGE - 8);
	must_fail(pread(memory, copy, 1, (off_t)(edge + PAGE)), ENODATA);
	must(mincore(edge + PAGE, PAGE, &resident) == 0 && !resident);
	must_fail(pread(memory, copy, 1, (off_t)(edge + 2 * PAGE)), EFAULT);
	must_fail(pread(memory, copy, 1, (off_t)(edge + 3 * PAGE)), EFAULT);
	must_fail(pread(memory, copy, 1, 1LL << 62), EFAULT);
}

/* The words are a pid, and then addresses of its that are mapped, readable and yet refused. */
static void unreadable(char **words)
{
	int memory = open_on(MEMORY, (pid_t)strtol(*words, NULL, 10));

	while (*++words)
		must_fail(pread(memory, first.buffer, 1, strtol(*words, NULL, 16)), EFAULT);
}

static atomic_uint changes;
static atomic_bool caught; /* a walk has met a migration entry */

static void *split_and_merge(void *region)
{
	for (unsigned int seed = 1;; changes++) {
		char *start = (char *)region + rand_r(&seed) % (STRIPES - 600) * PAGE;
		size_t size = (1 + rand_r(&seed) % (changes % 16 ? 4 : 600)) * PAGE;

		must(mmap(start, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == start);
		*start = 1;
		must(changes % 3 || mprotect(start, size, PROT_READ) == 0);
	}
}

/* Checks the order of a whole answer, and that each VMA's runs lie in it and make up its RSS. */
static uint64_t check_walk(struct answer *answer)
{
	uint64_t at = 0, reported = 0, lowest = UINT64_MAX, resident = 0, total = 0;
	const void *record;

	ask(answer, VMVIEW_QUERY_RUNS);
	while ((record = next_record(answer))) {
		const struct vmview_run *run = record;
		const struct vmview_vma *vma = record;

		if (type_of(record) == VMVIEW_RECORD_RUN) {
			must(at <= run->start && run->start < run->end);
			if (run->state == VMVIEW_STATE_MIGRATING)
				caught = true;
			lowest = lowest < run->start ? lowest : run->start;
			resident += run->end - run->start;
			at = run->end;
			continue;
		}
		must(reported <= vma->start && vma->start < vma->end);
		must(vma->start <= lowest && at <= vma->end && vma->usage.rss == resident);
		total += resident;
		at = reported = vma->end;
		lowest = UINT64_MAX;
		resident = 0;
	}
	must(!errno && !resident);
	return total;
}

static void changing_target(void)
{
	char *stripes = map_stripes();
	pthread_t thread;

	first.fd = open_on(RECORDS, getpid());
	limit_to(&first, stripes, STRIPES * PAGE);
	must(pthread_create(&thread, NULL, split_and_merge, stripes) == 0);
	for (int walks = 0; walks < 100 || changes < 2000; walks++)
		check_walk(&first);
}

#define MIGRATED_PAGES 1024
#define MIGRATED (MIGRATED_PAGES * PAGE)

/* Not with mbind(), which on 6.1 keeps every walk out by holding mmap_lock. */
static void *move_between_nodes(void *region)
{
	int nodes[MIGRATED_PAGES], status[MIGRATED_PAGES];
	void *pages[MIGRATED_PAGES];

	for (int node = 0; !caught; node = !node) {
		for (size_t i = 0; i < MIGRATED_PAGES; i++) {
			pages[i] = (char *)region + i * PAGE;
			nodes[i] = node;
		}
		must(syscall(SYS_move_pages, 0, MIGRATED_PAGES, pages, nodes, status,
			     MPOL_MF_MOVE) >= 0);
	}
	return NULL;
}

static void migration(void)
{
	const int advice[] = { MADV_NOHUGEPAGE, MADV_HUGEPAGE };

	first.fd = open_on(RECORDS, getpid());
	for (size_t i = 0; i < 2; i++) {
		char *region = map(MIGRATED + 2 * MIB, advice[i]);
		pthread_t thread;

		region += -(uintptr_t)region % (2 * MIB);
		memset(region, 1, MIGRATED);
		limit_to(&first, region, MIGRATED);
		caught = false;
		must(pthread_create(&thread, NULL, move_between_nodes, region) == 0);
		while (!caught)
			must(check_walk(&first) == MIGRATED);
		must(pthread_join(thread, NULL) == 0);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = {
		{ "bad-requests", bad_requests },	{ "exit-and-exec", exit_and_exec },
		{ "two-readers", two_readers },		{ "read-memory", read_memory },
		{ "changing-target", changing_target }, { "migration", migration },
	};

	alarm(120);
	if (argc > 3 && !strcmp(argv[1], "unreadable")) {
		unreadable(argv + 2);
		return 0;
	}
	for (size_t i = 0; argc == 2 && i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	errx(2, "no such case");
}
