// SPDX-License-Identifier: GPL-2.0
/*
 * module-thread sleep|spin|syscalls|naps [DEPTH [IDLE-THREADS]]
 *
 * A worker calls DEPTH frames down and loops there. Each turn counts in a register and then stores
 * that in a stack slot, so a capture of one moment finds the two at most 1 apart.
 */
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>

#include "target.h"

#ifdef __x86_64__
#define COUNTER "ebx"
#define ENTER_KERNEL "syscall"
#define ARGUMENTS(first, second) "D"(first), "S"(second)
#define CLOBBERED "rcx", "r11",
#else
#define COUNTER "edi"
#define ENTER_KERNEL "int $0x80"
#define ARGUMENTS(first, second) "b"(first), "c"(second)
#define CLOBBERED
#endif

static int syscall_number = -1;
static volatile int *volatile counter_slot;

static void loop(void)
{
	static const struct timespec nap = { .tv_nsec = 1000 };
	volatile int slot = 0;
	int number = syscall_number;

	fact_number("worker", gettid());
	fact_number("syscall", number);
	printf("tls=%lx\nslot=%p\n", pthread_self(), (void *)&slot);
	printf("frame=%lx\n", (unsigned long)__builtin_frame_address(0));
	printf("return=%lx\n", (unsigned long)__builtin_return_address(0));
	counter_slot = &slot;

	asm volatile("xorl %%" COUNTER ", %%" COUNTER "\n"
		     "1: incl %%" COUNTER "\n"
		     "movl %%" COUNTER ", %0\n"
		     "movl %1, %%eax\n"
		     "testl %%eax, %%eax\n"
		     "js 1b\n" ENTER_KERNEL "\n"
		     "jmp 1b"
		     : "=m"(slot)
		     : "m"(number), ARGUMENTS(&nap, 0L)
		     : CLOBBERED COUNTER, "eax");
	__builtin_unreachable();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void descend(long depth)
{
	volatile char locals[192];

	locals[0] = 1;
	if (depth > 1)
		descend(depth - locals[0]);
	else if (depth == 1)
		loop();
}

static void *work(void *depth)
{
	descend(*(long *)depth);
	return NULL;
}

static void *idle(void *unused)
{
	pause();
	return unused;
}

int main(int argc, char **argv)
{
	long depth = argc > 2 ? strtol(argv[2], NULL, 10) : 3;
	pthread_attr_t attributes;
	pthread_t thread;

	must(argc > 1);
	if (!strcmp(argv[1], "sleep"))
		syscall_number = SYS_pause;
	else if (!strcmp(argv[1], "syscalls"))
		syscall_number = SYS_getppid;
	else if (!strcmp(argv[1], "naps"))
		syscall_number = SYS_nanosleep;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, 16 * PAGE);
	for (long left = argc > 3 ? strtol(argv[3], NULL, 10) : 0; left > 0; left--)
		must(pthread_create(&thread, &attributes, idle, NULL) == 0);

	pthread_attr_setstacksize(&attributes, 8 * MIB);
	must(pthread_create(&thread, &attributes, work, &depth) == 0);
	while (!counter_slot || !*counter_slot)
		sched_yield();
	ready();
}
