/* SPDX-License-Identifier: GPL-2.0 */
/* What the labs' programs share. A line that they print as "name = value" is
 * read by the lesson. */
#ifndef LAB_H
#define LAB_H

#include <sched.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#define PAGE 4096

/* Waits for Enter, so that vmview can look at the program. With no input it
 * goes straight on. */
#define checkpoint(what) checkpoint_at(__LINE__, what)

static inline void checkpoint_at(int line, const char *what)
{
	char key;

	printf("[checkpoint in pid %d, line %d: %s]\n", getpid(), line, what);
	while (read(STDIN_FILENO, &key, 1) == 1 && key != '\n')
		;
}

/* The kernel's own count of this process's page faults. */
static inline long faults_so_far(void)
{
	struct rusage usage;

	getrusage(RUSAGE_SELF, &usage);
	return usage.ru_minflt + usage.ru_majflt;
}

__attribute__((constructor)) static void lab_prepare(void)
{
	static char buffer[256];
	cpu_set_t here = { 0 };

	/*
	 * For a while a new page is held by a list of the CPU that made it.
	 * From another CPU, the kernel would then copy it and not reuse it,
	 * and could not swap it out. So stay on one.
	 */
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);

	/* Left to itself, printf would get its buffer from malloc, and
	 * disturb the heap. */
	setvbuf(stdout, buffer, _IOLBF, sizeof(buffer));
	/* Where Yama is strict, this lets the lab's commands look without
	 * root. */
	prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
}

#endif
