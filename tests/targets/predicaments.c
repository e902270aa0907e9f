// SPDX-License-Identifier: GPL-2.0
/* predicaments NAME [COUNT]: gets its stack or its threads into that situation, and stays there. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <time.h>

#include "target.h"

#define FRAME __attribute__((noinline))
#define THREAD_STACK ((size_t)64 * 1024)

static volatile long sink;
static long count;
static pthread_mutex_t first_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t second_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t barrier;

static FRAME void dive(long depth)
{
	if (depth > 1)
		dive(depth - 1);
	else if (!sink)
		ready();
	sink = depth;
}

static void deep(void)
{
	dive(count);
}

static FRAME void handler(int number)
{
	sink = number;
	ready();
}

/* The fault comes at its very first instruction, so the byte before belongs to other code. */
void trap_at_once(void);
__asm__(".text\n.globl trap_at_once\n.type trap_at_once, @function\n"
	"trap_at_once: .cfi_startproc\nud2\n.cfi_endproc\n.size trap_at_once, . - trap_at_once");

static FRAME void in_handler(void)
{
	const stack_t other = { .ss_sp = malloc(THREAD_STACK), .ss_size = THREAD_STACK };
	const struct sigaction action = { .sa_handler = handler,
					  .sa_flags = count ? SA_ONSTACK : 0 };

	must(sigaltstack(&other, NULL) == 0 && sigaction(SIGILL, &action, NULL) == 0);
	trap_at_once();
	sink++;
}

static FRAME void through_null(void)
{
	static void (*volatile nothing)(void);

	must(sigaction(SIGSEGV, &(struct sigaction){ .sa_handler = handler }, NULL) == 0);
	nothing(); /* NOLINT(clang-analyzer-core.CallAndMessage) */
	sink++;
}

static FRAME void smashed(void)
{
	char buffer[16];
	char *volatile start = buffer;

	memset(start, 'A',
	       (size_t)((char *)__builtin_frame_address(0) - start) + 2 * sizeof(void *));
	ready();
}

static FRAME void set_saved_pointer(void *value)
{
	void *volatile *saved = __builtin_frame_address(0);

	*saved = value ?: (void *)saved;
	ready();
}

static FRAME void looped(void)
{
	sink = (long)__builtin_frame_address(0);
	set_saved_pointer(NULL);
}

/* Its frame then seems to lie among the environment's strings. */
static FRAME void astray(void)
{
	sink = (long)__builtin_frame_address(0);
	set_saved_pointer(getenv("SECRET") + 16);
}

static pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK);
	must(pthread_create(&thread, &attributes, run, argument) == 0);
	return thread;
}

static void *take_both(void *own)
{
	pthread_mutex_lock(own);
	fact_number(own == &first_lock ? "first" : "second", gettid());
	pthread_barrier_wait(&barrier);
	pthread_mutex_lock(own == &first_lock ? &second_lock : &first_lock);
	return NULL;
}

static void *read_pipe(void *unused)
{
	int ends[2];
	char byte;

	must(pipe(ends) == 0 && setpriority(PRIO_PROCESS, (id_t)gettid(), 7) == 0);
	fact_number("reader", gettid());
	fact_number("descriptor", ends[0]);
	pthread_barrier_wait(&barrier);
	must(read(ends[0], &byte, 1) == 1);
	return unused;
}

static void locked(void)
{
	pthread_t thread;

	pthread_barrier_init(&barrier, NULL, 4);
	thread = start_thread(take_both, &first_lock);
	start_thread(take_both, &second_lock);
	start_thread(read_pipe, NULL);
	pthread_barrier_wait(&barrier);
	fact_address("second_lock", &second_lock);
	say_ready_to_sleep();
	pthread_join(thread, NULL);
}

static void *idle(void *unused)
{
	pthread_barrier_wait(&barrier);
	while (!sink)
		pause();
	return unused;
}

static void crowd(void)
{
	pthread_barrier_init(&barrier, NULL, (unsigned int)count);
	for (long i = 1; i < count; i++)
		start_thread(idle, NULL);
	pthread_barrier_wait(&barrier);
	ready();
}

static FRAME void spin(void)
{
	struct timespec now;

	say_ready();
	while (!sink)
		clock_gettime(CLOCK_MONOTONIC, &now);
}

/* The parent of a vfork sleeps uninterruptibly until its child exits. */
static FRAME void stuck(void)
{
	/* NOLINTBEGIN(clang-analyzer-*Vfork,clang-analyzer-*vfork,cert-pos33-c) */
	if (!vfork()) {
		fact_number("child", getpid());
		say_ready();
		pause();
		_exit(0);
	}
	/* NOLINTEND(clang-analyzer-*Vfork,clang-analyzer-*vfork,cert-pos33-c) */
	ready();
}

static void forked(void)
{
	const pid_t child = fork();

	while (!child && !sink)
		pause();
	fact_number("child", child);
	ready();
}

/* A stop makes this call fail, unless whoever stopped it puts that right. */
static void polling(void)
{
	const int poller = epoll_create1(0);
	struct epoll_event event;

	say_ready_to_sleep();
	epoll_wait(poller, &event, 1, -1);
	err(1, "epoll_wait");
}

static atomic_long received;

static void receive(int number)
{
	received += number != SIGUSR1;
	sink |= number == SIGUSR1;
}

/* Signals itself until it is advanced, and says how many of the signals never came. */
static void signalled(void)
{
	long sent = 0;

	must(signal(SIGRTMIN, receive) != SIG_ERR && signal(SIGUSR1, receive) != SIG_ERR);
	say_ready();
	for (; !sink; sent++)
		must(raise(SIGRTMIN) == 0);
	fact_number("lost", sent - received);
	ready();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*enter)(void);
	} predicaments[] = {
		{ "deep", deep },	    { "handler", in_handler }, { "null", through_null },
		{ "smashed", smashed },	    { "looped", looped },      { "astray", astray },
		{ "locked", locked },	    { "crowd", crowd },	       { "spin", spin },
		{ "stuck", stuck },	    { "forked", forked },      { "polling", polling },
		{ "signalled", signalled },
	};

	count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	for (size_t i = 0; argc > 1 && i < sizeof(predicaments) / sizeof(*predicaments); i++)
		if (!strcmp(argv[1], predicaments[i].name))
			predicaments[i].enter();
	errx(2, "no such predicament");
}
