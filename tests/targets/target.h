/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A target builds a situation, prints the truth about it as "name=value" lines, and says "ready".
 * tests/targets.bash is the other side.
 */
#ifndef TARGET_H
#define TARGET_H

#include <err.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

#define PAGE ((size_t)4096)
#define MIB ((size_t)1 << 20)

/* Ends the target, naming the condition and errno, unless the condition holds. */
#define must(condition) ((condition) ? (void)0 : err(1, "line %d: %s", __LINE__, #condition))

/* Spelled as vmview's JSON spells addresses. */
static inline void fact_address(const char *name, const volatile void *address)
{
	printf("%s=0x%jx\n", name, (uintmax_t)(uintptr_t)address);
}

static inline void fact_number(const char *name, intmax_t number)
{
	printf("%s=%jd\n", name, number);
}

/* For a target that goes on to spin or to block in a way of its own. */
static inline void say_ready(void)
{
	puts("ready");
	must(fflush(stdout) == 0);
}

/* Going to sleep touches pages too, so this fact makes the test wait until it has happened. */
static inline void say_ready_to_sleep(void)
{
	fact_number("sleeps", 1);
	say_ready();
}

/* Says "ready", then sleeps until the test calls advance_target. */
static inline void ready_until_advanced(void)
{
	sigset_t advance;

	sigemptyset(&advance);
	sigaddset(&advance, SIGUSR1);
	must(sigprocmask(SIG_BLOCK, &advance, NULL) == 0);
	say_ready_to_sleep();
	while (sigwaitinfo(&advance, NULL) < 0)
		continue;
}

/* Says "ready", then sleeps until killed. */
static inline __attribute__((noreturn)) void ready(void)
{
	say_ready_to_sleep();
	for (;;)
		pause();
}

#endif
