// SPDX-License-Identifier: GPL-2.0
/*
 * spawns PROGRAM SCRIPT PROGRAM-32: starts programs in every way that there is, and ends
 * by exec'ing PROGRAM from its second thread. Each is given the way's name as its argument.
 */
#include <fcntl.h>
#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>

#include "target.h"

#define I386_GETPID 20

char after_vfork[4 * PAGE];
/* Far from all else, so that its page is not in RAM when the kernel is given it. */
static const char untouched[64 * PAGE] = { [32 * PAGE] = '/', 'n', 'o', 'n', 'e' };

static void *exec_from_thread(void *path)
{
	execl(path, path, "thread", NULL);
	err(1, "execl");
}

static void reap(void)
{
	int status;

	must(wait(&status) > 0 && status == 0);
}

static void spawn(char *path, char *way)
{
	must(posix_spawn(NULL, path, NULL, NULL, (char *[]){ path, way, NULL }, environ) == 0);
	reap();
}

int main(int argc, char **argv)
{
	long pid = I386_GETPID;
	pthread_t thread;

	must(open(untouched + 32 * PAGE, O_RDONLY) < 0 && argc == 4);
	__asm__ volatile("int $0x80" : "+a"(pid) : : "r8", "r9", "r10", "r11");
	fact_number("pid", pid);
	must(fflush(stdout) == 0);
	must(execl("/nonexistent", "failed", NULL) < 0);
	spawn(argv[1], "posix_spawn");
	after_vfork[2 * PAGE] = 1;
	__asm__ volatile("" : : : "memory");
	spawn(argv[2], "script");
	spawn(argv[3], NULL);
	if (!fork()) {
		fexecve(open(argv[1], O_RDONLY), (char *[]){ "x", "fexecve", NULL }, environ);
		_exit(1);
	}
	reap();
	must(pthread_create(&thread, NULL, exec_from_thread, argv[1]) == 0);
	pthread_join(thread, NULL);
	return 1;
}
