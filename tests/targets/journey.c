// SPDX-License-Identifier: GPL-2.0
/* Somewhere to run to. `progress` tells how far it had come. Tests find lines by their comments. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "target.h"

#define WORKERS 4

volatile int progress;

static int sum(int x, int y)
{
	return x + y; /* in sum */
}

static int total(const int *values, int count)
{
	int result = 0;

	for (int i = 0; i < count; i++) {
		progress = i + 1;
		result = sum(result, values[i]); /* in the loop */
	}
	return result;
}

__attribute__((noinline)) static void in_worker(void)
{
	__asm__ volatile("");
}

static void *work(void *spins)
{
	if (!spins)
		in_worker();
	for (;;)
		continue;
	return NULL;
}

static void start_workers(void)
{
	pthread_t thread;

	for (int i = 1; i <= WORKERS; i++)
		must(pthread_create(&thread, NULL, work, i < WORKERS ? &thread : NULL) == 0);
}

#ifndef STATIC
/* Twice, and a mapping in between takes the library's first address. */
static void use_plugin(const char *path)
{
	for (int round = 1; round <= 2; round++) {
		void *plugin = dlopen(path, RTLD_NOW);

		must(plugin);
		progress = 100 + round;
		((void (*)(void))dlsym(plugin, "plugin_work"))();
		dlclose(plugin);
		must(dlopen("libm.so.6", RTLD_NOW));
	}
}
#endif

static void say_goodbye(void)
{
	progress = 99;
}

int main(int argc, char **argv)
{
	const int values[] = { 11, 22, 33 * argc };
	const char *mode = argc > 1 ? argv[1] : "";

	must(atexit(say_goodbye) == 0);
	printf("total=%d\n", total(values, 2 + argc % 2));
	progress = 50;
	if (strspn(mode, "t"))
		start_workers();
	if (!strcmp(mode, "threads-alone"))
		pthread_exit(NULL);
	if (!strcmp(mode, "threads"))
		pause();
#ifndef STATIC
	if (!strcmp(mode, "plugin"))
		use_plugin(argv[2]);
#endif
	return 3;
}
