// SPDX-License-Identifier: GPL-2.0
/* A worker uses a library's thread-local variable; then the library is closed and opened again. */
#include <dlfcn.h>
#include <pthread.h>

#include "target.h"

#ifdef LIBRARY

__thread int visits;

#else

static pthread_barrier_t used;

static void *use_and_wait(void *library)
{
	must(dlsym(library, "visits"));
	pthread_barrier_wait(&used);
	for (;;)
		pause();
}

int main(int argc, char **argv)
{
	void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
	pthread_t worker;

	must(library && pthread_barrier_init(&used, NULL, 2) == 0);
	must(pthread_create(&worker, NULL, use_and_wait, library) == 0);
	pthread_barrier_wait(&used);
	must(dlclose(library) == 0);
	fact_address("visits", dlsym(dlopen(argv[1], RTLD_NOW), "visits"));
	ready();
}

#endif
