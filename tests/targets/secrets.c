// SPDX-License-Identifier: GPL-2.0
/*
 * secrets: keeps a text in ordinary, secret and device memory. In each, a thread has its stack.
 * secrets WORD: keeps the word, reversed, in every place that a saved file must leave out.
 */
#include <fcntl.h>
#include <linux/if_packet.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "target.h"

#define SIZE (16 * PAGE)

#ifdef DEBUG_LINKS
__asm__(".section .gnu_debuglink; .asciz \"/scratch/bait.link\"; .balign 4; .long 0\n"
	".section .gnu_debugaltlink; .asciz \"/scratch/bait.alt\"; .fill 20, 1, 7; .text");
#endif

char in_data[64] = "?";

static pthread_barrier_t settled;

static char *map_shared(int fd)
{
	char *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	must(pages != MAP_FAILED);
	return memset(pages, 0, SIZE);
}

static int file_made_by(long syscall_number, const char *first_argument)
{
	const int fd = (int)syscall(syscall_number, first_argument, 0);

	must(fd >= 0 && ftruncate(fd, SIZE) == 0);
	return fd;
}

/* A driver's pages, mapped VM_MIXEDMAP, which /proc/PID/mem would read. It receives nothing. */
static int packet_ring(void)
{
	const struct tpacket_req ring = { SIZE, 1, SIZE, 1 };
	const int fd = socket(AF_PACKET, SOCK_RAW, 0);

	must(fd >= 0 && setsockopt(fd, SOL_PACKET, PACKET_RX_RING, &ring, sizeof(ring)) == 0);
	return fd;
}

static __thread const char *own_text;

static void dwell(void)
{
	char copy[32];

	snprintf(copy, sizeof(copy), "stack-%s", own_text);
	pthread_barrier_wait(&settled);
	for (;;)
		pause();
}

/* Only the stack moves: the thread's descriptor holds futexes, which such memory cannot. */
static void *move_in(void *pages)
{
	ucontext_t context;

	own_text = pages;
	must(getcontext(&context) == 0);
	context.uc_stack = (stack_t){ .ss_sp = (char *)pages + PAGE, .ss_size = SIZE - PAGE };
	makecontext(&context, dwell, 0);
	setcontext(&context);
	return NULL;
}

static char *furnish(const char *kind, int fd)
{
	char *pages = map_shared(fd);
	pthread_t thread;

	snprintf(pages, PAGE, "in-%s-memory", kind);
	fact_address(kind, pages);
	must(pthread_create(&thread, NULL, move_in, pages) == 0);
	return pages;
}

static void keep_in_each_memory(void)
{
	const char *volatile ordinary, *volatile secret, *volatile device;

	pthread_barrier_init(&settled, NULL, 4);
	ordinary = furnish("ordinary", file_made_by(SYS_memfd_create, "plain"));
	secret = furnish("secret", file_made_by(SYS_memfd_secret, NULL));
	device = furnish("device", packet_ring());
	pthread_barrier_wait(&settled);
	must(ordinary && secret && device);
	ready();
}

static void keep_everywhere(const char *word)
{
	const size_t length = strnlen(word, sizeof(in_data) - 1);
	char on_stack[sizeof(in_data)], *on_heap;
	int ends[2];

	for (size_t i = 0; i < length; i++)
		in_data[i] = word[length - 1 - i];
	memcpy(on_stack, in_data, sizeof(on_stack));
	on_heap = strdup(in_data);
	must(pipe(ends) == 0 && write(ends[1], on_heap, length) > 0);
	must(read(ends[0], on_stack, length) > 0);
	/* The probes copy the top of the stack at an mmap, to find its caller. */
	map_shared(file_made_by(SYS_memfd_create, "plain"));
	puts(on_stack);
	exit(0);
}

int main(int argc, char **argv)
{
	if (argc > 1)
		keep_everywhere(argv[1]);
	keep_in_each_memory();
}
