// SPDX-License-Identifier: GPL-2.0
/*
 * Touches anonymous memory of every kind from poke(), and binds getppid lazily.
 * With OWNERS_WAIT set, its thread waits to be advanced before touching.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "target.h"

#define APART __attribute__((noinline))

static __thread char own[8 * PAGE];
static sigjmp_buf recovery;
static char *table, *pool, *named;

static APART void poke(volatile char *address)
{
	*address = 1;
}

static APART void load_table(void)
{
	table = malloc(MIB);
	must(table);
}

static APART void grow_pool(void)
{
	char name[] = "sessions";

	pool = mmap(NULL, 4 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(pool != MAP_FAILED);
	named = pool + 2 * PAGE;
	prctl(PR_SET_VMA, PR_SET_VMA_ANON_NAME, named, PAGE, name);
}

static void recover(int signal)
{
	siglongjmp(recovery, signal);
}

static void *worker(void *unused)
{
	char *const small = malloc(16 * PAGE);
	pthread_attr_t attributes;
	void *bottom;
	size_t size;

	must(pthread_getattr_np(pthread_self(), &attributes) == 0 && small);
	must(pthread_attr_getstack(&attributes, &bottom, &size) == 0);
	/* Starting the thread has filled its TLS with zeros. */
	must(madvise(own + 2 * PAGE - (uintptr_t)own % PAGE, 4 * PAGE, MADV_DONTNEED) == 0);
	fact_number("tid", gettid());
	if (getenv("OWNERS_WAIT"))
		ready_until_advanced();
	poke((char *)bottom + PAGE);
	poke(own + 4 * PAGE);
	poke(small + 8 * PAGE);
	poke(table + 8 * PAGE);
	poke(pool);
	poke(named);
	if (!sigsetjmp(recovery, 1))
		poke((char *)bottom - 1);
	getppid();
	fact_address("getppid", dlsym(RTLD_DEFAULT, "getppid"));
	free(small);
	return unused;
}

int main(void)
{
	pthread_t thread;
	sigset_t advance;

	sigemptyset(&advance);
	sigaddset(&advance, SIGUSR1);
	must(sigprocmask(SIG_BLOCK, &advance, NULL) == 0);
	must(prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0) == 0);
	signal(SIGSEGV, recover);
	load_table();
	grow_pool();
	/* This fails, but binds it now: two threads at once would garble the loader's log. */
	must(pthread_join(pthread_self(), NULL) != 0);
	must(pthread_create(&thread, NULL, worker, NULL) == 0 && pthread_join(thread, NULL) == 0);
	return 0;
}
