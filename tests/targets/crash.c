// SPDX-License-Identifier: GPL-2.0
/* Crashes in the way that its argument names, having said at which address, if it knows. */
#include <assert.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "target.h"

#define KEEP __attribute__((noinline))

struct node {
	long key, value;
	struct node *next;
};

static const char motto[] = "look, do not touch";
static unsigned char not_code[] = { 0xc3 };
static volatile long depth;

/* Hides a value from the optimiser and the analyser. */
static KEEP void *opaque(const volatile void *value)
{
	__asm__ volatile("" : "+r"(value));
	return (void *)value;
}

static void *doomed(const volatile void *address)
{
	fact_address("addr", address);
	return opaque(address);
}

static void *map(size_t size, int protection, int fd)
{
	void *pages = mmap(NULL, size, protection,
			   fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);

	must(pages != MAP_FAILED);
	return pages;
}

static KEEP void null_member(void)
{
	struct node *other = opaque(NULL), *p = opaque(NULL);

	doomed(&p->next);
	p->next = other; /* the faulty line */
}

static KEEP void null_chain(void)
{
	struct node last = { 0 }, *p = opaque(&last);

	doomed(&p->next->value);
	depth = p->next->value;
}

static KEEP void null_call(void)
{
	void (*callback)(void) = doomed(NULL);

	callback();
	depth++;
}

static KEEP void null_argument(void)
{
	const char *name = doomed(NULL);

	depth = (long)strlen(name);
}

static KEEP void dive(void)
{
	volatile char padding[200];

	padding[0] = 1;
	if (++depth)
		dive();
	depth += padding[0];
}

static void *dive_in_thread(void *unused)
{
	dive();
	return unused;
}

static KEEP void overflow_thread(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, MIB / 4);
	must(pthread_create(&thread, &attributes, dive_in_thread, NULL) == 0);
	pthread_join(thread, NULL);
}

static KEEP void huge_frame(void)
{
	volatile unsigned char table[64 * MIB];

	table[0] = 1;
	depth = table[0];
}

static KEEP void write_constant(void)
{
	*(volatile char *)doomed(motto) = 'L';
}

static KEEP void write_literal(void)
{
	volatile char *s = doomed("hello");

	s[0] = 'H';
}

static KEEP void execute_data(void)
{
	void (*code)(void) = doomed(not_code);

	code();
	depth++;
}

static KEEP void unmapped(void)
{
	char *pages = map(64 * PAGE, PROT_READ | PROT_WRITE, -1);

	must(munmap(pages + PAGE, 62 * PAGE) == 0);
	doomed(pages + PAGE + 8);
	depth = (unsigned char)pages[PAGE + 8];
}

static KEEP void no_access(void)
{
	depth = *(volatile int *)doomed(map(PAGE, PROT_NONE, -1));
}

static KEEP void non_canonical(void)
{
	volatile int *wild = doomed((void *)(uintptr_t)0xdead00000000beefULL);

	*wild = 1;
}

static KEEP void kernel_address(void)
{
	depth = *(volatile int *)doomed((void *)(uintptr_t)0xffffffff81000000ULL);
}

static KEEP void smashed_return(void)
{
	void *volatile *frame = __builtin_frame_address(0);

	frame[1] = doomed((void *)(uintptr_t)0x4141414141414141ULL);
}

static KEEP void past_end(void)
{
	const int fd = open("/etc/passwd", O_RDONLY);

	must(fd >= 0);
	depth = *(volatile int *)doomed((char *)map(2 * MIB, PROT_READ, fd) + MIB);
}

/* The page is promised, though the kernel has no huge page to give. */
static KEEP void no_huge_page(void)
{
	char *page = mmap(NULL, 2 * MIB, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_HUGETLB | MAP_NORESERVE, -1, 0);

	must(page != MAP_FAILED);
	*(volatile char *)doomed(page) = 1;
}

static KEEP void misaligned(void)
{
	__asm__ volatile("movaps (%0), %%xmm0"
			 :
			 : "r"(doomed((char *)map(PAGE, PROT_READ, -1) + 4)));
}

static KEEP void divide(void)
{
	depth = 100 / depth;
}

static KEEP void trap(void)
{
	__builtin_trap();
}

static KEEP void privileged(void)
{
	__asm__ volatile("hlt");
}

static KEEP void assertion(void)
{
	assert(depth == 42);
}

static KEEP void double_free(void)
{
	void *block = calloc(1, 1), *same = opaque(block);

	free(block);
	free(same);
	depth++;
}

static void give_up(int number)
{
	signal(number, SIG_DFL);
	abort();
}

static KEEP void reported(void)
{
	signal(SIGSEGV, give_up);
	null_member();
}

static KEEP void no_room_to_report(void)
{
	signal(SIGSEGV, give_up);
	dive();
}

static void mend(int number, siginfo_t *info, void *context)
{
	(void)number, (void)context;
	mprotect(info->si_addr, PAGE, PROT_READ);
}

static KEEP void survives(void)
{
	sigaction(SIGSEGV, &(struct sigaction){ .sa_sigaction = mend, .sa_flags = SA_SIGINFO },
		  NULL);
	no_access();
}

int main(int argc, char **argv)
{
#define WAY(way) .name = #way, .function = way
	static const struct {
		const char *name;
		void (*function)(void);
	} ways[] = {
		{ WAY(null_member) },
		{ WAY(null_chain) },
		{ WAY(null_call) },
		{ WAY(null_argument) },
		{ WAY(dive) },
		{ WAY(overflow_thread) },
		{ WAY(huge_frame) },
		{ WAY(write_constant) },
		{ WAY(write_literal) },
		{ WAY(execute_data) },
		{ WAY(unmapped) },
		{ WAY(no_access) },
		{ WAY(non_canonical) },
		{ WAY(kernel_address) },
		{ WAY(smashed_return) },
		{ WAY(past_end) },
		{ WAY(no_huge_page) },
		{ WAY(misaligned) },
		{ WAY(divide) },
		{ WAY(trap) },
		{ WAY(privileged) },
		{ WAY(assertion) },
		{ WAY(double_free) },
		{ WAY(reported) },
		{ WAY(no_room_to_report) },
		{ WAY(survives) },
	};

	setbuf(stdout, NULL);
	for (size_t i = 0; argc > 1 && i < sizeof(ways) / sizeof(*ways); i++)
		if (!strcmp(argv[1], ways[i].name))
			ways[i].function();
	return 0;
}
