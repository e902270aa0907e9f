// SPDX-License-Identifier: GPL-2.0
/* Code to step through. */
#include <stdlib.h>
#include <sys/syscall.h>

#include "target.h"

static volatile int caught;

/* Every condition, on pairs that set the flags every way. */
static void branches(void)
{
	static const int pairs[][2] = { { 1, 2 }, { 2, 2 }, { -1, 2 }, { INT32_MIN, 1 }, { 3, 1 } };

	for (size_t i = 0; i < sizeof(pairs) / sizeof(*pairs); i++)
		__asm__ volatile(
			"cmp %1, %0\n"
			".irp condition, o, no, b, ae, e, ne, be, a, s, ns, p, np, l, ge, le, g\n"
			"j\\condition 1f; nop; 1:\n"
			".endr"
			:
			: "r"(pairs[i][0]), "r"(pairs[i][1]));
}

static void on_signal(int number)
{
	caught = number;
}

static int factorial(int n)
{
	return n < 2 ? 1 : n * factorial(n - 1);
}

static void events(void)
{
	char filler[64], *end = filler;
	size_t count = sizeof(filler);

	__asm__ volatile("rep stosb" : "+D"(end), "+c"(count) : "a"(7) : "memory");
	syscall(SYS_kill, (pid_t)caught, SIGUSR1);
	syscall(SYS_exit_group, 5);
}

static void forged(void);

int main(void)
{
	/* Bound now, to keep the dynamic linker out of the listing. */
	caught = (int)syscall(SYS_getpid);
	signal(SIGUSR1, on_signal);
	branches();
	forged();
	printf("factorial=%d\n", factorial(4));
	fflush(stdout);
	events();
}

/* The tests put files there that vmview must not show. */
#line 1 "/etc/shadow"
static void forged(void)
{
#line 1 "/scratch/forged.c"
	__asm__ volatile("nop");
}
