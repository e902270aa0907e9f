// SPDX-License-Identifier: GPL-2.0
/*
 * Provokes every cause of a fault, each in a mapping of its own, which it reports as
 * "name=START SIZE". Run it in a directory on a disk.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "pagemap.h"

#define HUGE (2 * MIB)
#define ANON (MAP_PRIVATE | MAP_ANONYMOUS)
#define APART __attribute__((noinline))

char table[16 * PAGE] __attribute__((aligned(PAGE)));
static sigjmp_buf recovery;

static void area_report(const char *name, const volatile void *start, size_t size)
{
	printf("%s=%p %zu\n", name, (const void *)start, size);
}

/* On a huge page's boundary and far from the others, so that no two share a page table. */
static volatile char *area(const char *name, size_t size, int flags, int fd)
{
	static uintptr_t next = 0x10000000000;
	char *start = mmap((void *)next, size, PROT_READ | PROT_WRITE, flags | MAP_FIXED, fd, 0);

	must(start != MAP_FAILED);
	next += 8 * HUGE;
	area_report(name, start, size);
	return start;
}

static APART void write_pages(volatile char *start, size_t pages)
{
	for (size_t i = 0; i < pages; i++)
		start[i * PAGE] = 1; /* the write */
}

static APART void read_pages(const volatile char *start, size_t pages)
{
	for (size_t i = 0; i < pages; i++)
		(void)start[i * PAGE];
}

static void advise(volatile char *start, size_t size, int advice)
{
	must(madvise((void *)start, size, advice) == 0);
}

/* Its pages are in the page cache, and clean. */
static int file_make(const char *path, size_t pages)
{
	static const char page[PAGE] = { 1 };
	const int fd = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);

	for (size_t i = 0; i < pages; i++)
		must(write(fd, page, PAGE) == PAGE);
	must(fsync(fd) == 0);
	return fd;
}

static void anonymous(void)
{
	volatile char *start = area("zero", 4 * PAGE, ANON, -1);

	read_pages(start, 4);
	write_pages(start + PAGE, 1);
	write_pages(area("fresh", 4 * PAGE, ANON, -1), 4);
	area("populate", 3 * PAGE, ANON | MAP_POPULATE, -1);
	write_pages(area("shmem", 2 * PAGE, MAP_SHARED | MAP_ANONYMOUS, -1), 2);
	area_report("bss", table + 8 * PAGE, PAGE);
	write_pages(table + 8 * PAGE, 1);
}

static void huge(void)
{
	volatile char *start = area("small", 2 * HUGE, ANON, -1);

	advise(start, 2 * HUGE, MADV_NOHUGEPAGE);
	write_pages(start, 2 * HUGE / PAGE);
	write_pages(area("huge", 2 * HUGE, ANON, -1), 2 * HUGE / PAGE);
	start = area("huge_zero", HUGE, ANON, -1);
	read_pages(start, 2);
	write_pages(start, 1);
}

static int pages_present(const volatile char *start, size_t size)
{
	const int fd = open("/proc/self/pagemap", O_RDONLY);
	int present = 0;

	for (size_t i = 0; i < size / PAGE; i++)
		present += !!(word_at(fd, (uintptr_t)start / PAGE + i) & PAGEMAP_PRESENT);
	return present;
}

static void files(void)
{
	int fd = file_make("cached", MIB / PAGE);
	volatile char *start = area("cached", MIB, MAP_PRIVATE, fd);

	must(close(fd) == 0);
	read_pages(start + 20 * PAGE, 1);
	fact_number("cached_pages", pages_present(start, MIB));

	/* What is left begins and ends inside a block of fault-around. */
	start = area("askew", 20 * PAGE, MAP_PRIVATE, file_make("askew", 20));
	must(munmap((void *)start, 10 * PAGE) == 0);
	read_pages(start + 11 * PAGE, 1);
	fact_number("askew_pages", pages_present(start, 20 * PAGE));

	fd = file_make("cold", 3);
	must(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0);
	start = area("cold", 3 * PAGE, MAP_PRIVATE, fd);
	advise(start, 3 * PAGE, MADV_RANDOM);
	read_pages(start, 3);

	start = area("private", 2 * PAGE, MAP_PRIVATE, file_make("private", 2));
	write_pages(start, 1);
	read_pages(start + PAGE, 1);
	write_pages(start + PAGE, 1);

	start = area("shared", PAGE, MAP_SHARED, file_make("shared", 1));
	read_pages(start, 1);
	write_pages(start, 1);
}

static void swapped(void)
{
	volatile char *start = area("swap", 3 * PAGE, ANON, -1);

	write_pages(start, 3);
	advise(start, 3 * PAGE, MADV_PAGEOUT);
	read_pages(start, 3);
}

static void frame_report(const char *name, const volatile char *address)
{
	const int fd = open("/proc/self/pagemap", O_RDONLY);

	fact_number(name, (intmax_t)(word_at(fd, (uintptr_t)address / PAGE) & PAGEMAP_FRAME));
	must(fflush(stdout) == 0);
}

static void forked(void)
{
	volatile char *start = area("cow", 3 * PAGE, ANON, -1);

	write_pages(start, 3);
	frame_report("old_frame", start);
	if (!fork()) {
		write_pages(start, 2);
		frame_report("new_frame", start);
		_exit(0);
	}
	must(wait(NULL) > 0);
	write_pages(start, 3);
}

static void recover(int signal)
{
	siglongjmp(recovery, signal);
}

static void refused(void)
{
	volatile char *const forbidden = area("segv", PAGE, ANON, -1);
	volatile char *const beyond = area("bus", 2 * PAGE, MAP_SHARED, file_make("short", 1));
	siginfo_t copy = { .si_signo = SIGSEGV, .si_code = SEGV_ACCERR };

	signal(SIGSEGV, recover);
	signal(SIGBUS, recover);
	must(mprotect((void *)forbidden, PAGE, PROT_READ) == 0);
	if (!sigsetjmp(recovery, 1))
		write_pages(forbidden, 1);
	/* As a crash handler passes it on. That is no second fault. */
	copy.si_addr = (void *)forbidden;
	if (!sigsetjmp(recovery, 1))
		must(syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), SIGSEGV, &copy) == 0);
	if (!sigsetjmp(recovery, 1))
		read_pages(beyond + PAGE, 1);
}

static APART void reload(void)
{
	const int fd = file_make("reload", 2);

	must(pread(fd, (void *)area("kernel", 2 * PAGE, ANON, -1), 2 * PAGE, 0) == 2 * PAGE);
}

/* execve leaves 128 KiB of stack, and each page beyond that has to be grown. */
static void deep(void)
{
	volatile char *const here = __builtin_frame_address(0);
	volatile char *const top = here - (uintptr_t)here % PAGE - 64 * PAGE;

	area_report("stack", top - 2 * PAGE, 3 * PAGE);
	for (size_t i = 0; i < 3; i++)
		write_pages(top - i * PAGE, 1);
}

static void moved(void)
{
	volatile char *from = area("moved_from", 2 * PAGE, MAP_PRIVATE, file_make("moved", 2));
	volatile char *to = area("moved", 2 * PAGE, ANON, -1);

	must(mremap((void *)from, 2 * PAGE, 2 * PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, to) == to);
	write_pages(to, 1);
	must(munmap((void *)(to + PAGE), PAGE) == 0);
	if (!sigsetjmp(recovery, 1))
		read_pages(to + PAGE, 1);
}

static void *read_large_folio(void *unused)
{
	const void *bytes = mmap(NULL, MIB, PROT_READ, ANON | MAP_POPULATE, -1, 0);
	const int fd = file_make("folio", 0);
	volatile char *start = area("folio", MIB, MAP_PRIVATE, fd);

	/* One large write makes a large folio, which a recent kernel maps whole. */
	must(write(fd, bytes, MIB) == MIB);
	read_pages(start + 100 * PAGE, 1);
	fact_number("folio_pages", pages_present(start, MIB));
	return unused;
}

static void threaded(void)
{
	pthread_t thread;

	must(pthread_create(&thread, NULL, read_large_folio, NULL) == 0);
	must(pthread_join(thread, NULL) == 0);
}

static void move_to_cpu(int cpu)
{
	cpu_set_t one = { 0 };

	CPU_SET(cpu, &one);
	must(sched_setaffinity(0, sizeof(one), &one) == 0);
}

/* The NUMA scanner comes by while the task runs, and marks pages that are on another node. */
static void hinted(void)
{
	volatile char *start = area("numa", PAGE, ANON, -1);
	struct rusage before, now;

	alarm(120);
	move_to_cpu(0);
	write_pages(start, 1);
	move_to_cpu(1);
	do {
		for (volatile int i = 0; i < 1000000; i++)
			continue;
		/* A rehearsal takes the hints on the code and the stack. */
		must(getrusage(RUSAGE_SELF, &before) == 0 && getrusage(RUSAGE_SELF, &now) == 0);
		read_pages(&(char){ 0 }, 1);
		must(getrusage(RUSAGE_SELF, &before) == 0);
		read_pages(start, 1);
		must(getrusage(RUSAGE_SELF, &now) == 0);
	} while (now.ru_minflt == before.ru_minflt);
}

int main(int argc, char **argv)
{
	struct timespec now;

	if (argc > 1 && !strcmp(argv[1], "numa")) {
		hinted();
		return 0;
	}
	anonymous();
	huge();
	files();
	swapped();
	forked();
	refused();
	reload();
	moved();
	threaded();
	for (int i = 0; i < 100; i++)
		must(clock_gettime(CLOCK_MONOTONIC_COARSE, &now) == 0);
	deep();
	return 0;
}
