// SPDX-License-Identifier: GPL-2.0
/*
 * Anonymous memory of every kind that has a name.
 * usage: named [THREADS]   Four by default; each calls malloc once.
 */
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "target.h"

#define SMALL_STACK (64 * 1024)

__thread long own_counter = 7;

static sem_t reported;
static int started;

static void report(const char *what, const volatile void *address)
{
	char name[32];

	snprintf(name, sizeof(name), "%s%d", what, started);
	fact_address(name, address);
}

static void *kept(size_t size)
{
	static void *volatile latest;

	latest = malloc(size);
	return latest;
}

static void report_thread(void)
{
	printf("tid%d=%d\n", started, gettid());
	own_counter = started;
	report("local", __builtin_frame_address(0));
	report("counter", &own_counter);
	report("errno", &errno);
	report("small", kept(24));
}

static void *work(void *ends)
{
	pthread_attr_t attributes;
	size_t size;
	void *base;

	if (started < 10) {
		report_thread();
		must(!pthread_getattr_np(pthread_self(), &attributes));
		must(!pthread_attr_getstack(&attributes, &base, &size));
		report("base", base);
	}
	sem_post(&reported);
	while (!ends)
		pause();
	return NULL;
}

static pthread_t start(const pthread_attr_t *attributes, void *ends)
{
	pthread_t thread;

	started++;
	must(!pthread_create(&thread, attributes, work, ends));
	sem_wait(&reported);
	return thread;
}

static char *map_plain(size_t size)
{
	char *plain = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	must(plain != MAP_FAILED);
	plain[0] = 1;
	return plain;
}

int main(int argc, char **argv)
{
	const long threads = argc > 1 ? strtol(argv[1], NULL, 10) : 4;
	pthread_attr_t attributes;

	sem_init(&reported, 0, 0);
	report_thread();
#ifdef __GLIBC__
	/* This gives the program a copy of the loader's record. */
	fact_number("debug_version", _r_debug.r_version);
#endif

	/* The kernel merges these four into one VMA. */
	fact_address("upper", kept(MIB));
	fact_address("lower", kept(MIB));
	fact_address("plain", map_plain(MIB));
	fact_address("lowest", kept(MIB));

	while (started < 4)
		start(NULL, NULL);

	/* Number 5 has a stack of the program's making, and 6 has ended. */
	pthread_attr_init(&attributes);
	pthread_attr_setstack(&attributes, map_plain(SMALL_STACK), SMALL_STACK);
	start(&attributes, NULL);
	pthread_join(start(NULL, "ends"), NULL);

	/* With no guards between them, these stacks merge. */
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, SMALL_STACK);
	pthread_attr_setguardsize(&attributes, 0);
	while (started < threads + 2)
		start(&attributes, NULL);
	ready();
}
