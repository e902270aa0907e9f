// SPDX-License-Identifier: GPL-2.0
/* Once advanced, the main thread exits; while its tracer holds it there, a worker ends the process.
 */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>

#include "target.h"

static void *end_process(void *barrier)
{
	const int fd = open("/proc/self/stat", O_RDONLY);
	char stat[64] = "";

	pthread_barrier_wait(barrier);
	pthread_barrier_wait(barrier);
	while (!strstr(stat, ") t "))
		must(pread(fd, stat, sizeof(stat) - 1, 0) > 0);
	/* Not _exit(), which has vmview's breakpoint. */
	syscall(SYS_exit_group, 0);
	return NULL;
}

int main(void)
{
	static pthread_barrier_t barrier;
	pthread_t worker;
	sigset_t all;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	pthread_barrier_init(&barrier, NULL, 2);
	must(pthread_create(&worker, NULL, end_process, &barrier) == 0);
	pthread_barrier_wait(&barrier);
	fact_number("pid", getpid());
	ready_until_advanced();
	pthread_barrier_wait(&barrier);
	return (int)syscall(SYS_exit, 0);
}
