// SPDX-License-Identifier: GPL-2.0
/*
 * Builds a heap, and says what mallinfo2() makes of it. Once advanced, it calls malloc_trim().
 * usage: heaps SCENE [NUMBER]
 */
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "heap_truth.h"

#define TCACHE_FILL 7
#define SLOTS ((size_t)400)

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): what is never freed is what there is to look at */

/* So that the compiler does not see the bugs. */
static void (*volatile release)(void *) = free;

static size_t number;
static sem_t done;

static char *filled(size_t size)
{
	char *block = malloc(size);

	must(block);
	return memset(block, 'x', size);
}

static char *named(const char *name, size_t size)
{
	char *block = filled(size);

	fact_address(name, block);
	return block;
}

static void three(void)
{
	char *first = named("first", 24), *second = named("second", 24);

	named("third", 24);
	memcpy(first, "hello", sizeof("hello"));
	free(second);
	heap_truth_tell(); /* while the variables are in scope */
}

/* Returns the block that did not fit into the tcache, still in use. */
static char *overfill_tcache(const char *name, size_t size)
{
	char *blocks[TCACHE_FILL], *extra = named(name, size);

	filled(size);
	for (size_t i = 0; i < TCACHE_FILL; i++)
		blocks[i] = filled(size);
	for (size_t i = 0; i < TCACHE_FILL; i++)
		free(blocks[i]);
	return extra;
}

/* A chunk in every state. */
static void states(void)
{
	char *tcache = named("tcache", 72), *large = named("large", 5000);
	char *used = named("used", 100), *unsorted = named("unsorted", 3000);
	char *fence = filled(100), *small = overfill_tcache("small", 200);
	char *fastbin = overfill_tcache("fastbin", 40);

	named("mmapped", MIB);
	fact_address("aligned", aligned_alloc(256, MIB));
	fact_address("far_aligned", aligned_alloc(2 * MIB, MIB));
	free(small);
	free(large);
	filled(20000); /* sorts those two into their bins */
	free(unsorted);
	free(fastbin);
	free(tcache);
	must(used && fence);
}

static void holes(void)
{
	static char *blocks[SLOTS];

	must(number <= SLOTS);
	for (size_t i = 0; i < number; i++) {
		blocks[i] = filled(100000);
		if (i + 1 < number)
			filled(1000);
	}
	named("pin", 1000);
	for (size_t i = 0; i < number; i++)
		free(blocks[i]);
}

/* Three holes of 480,000 bytes, each of chunks that the fastbins keep from merging. */
static void unmerged(void)
{
	static char *blocks[3][10000];

	for (size_t hole = 0; hole < 3; hole++) {
		for (size_t i = 0; i < 10000; i++)
			blocks[hole][i] = filled(40);
		filled(1000);
	}
	for (size_t hole = 0; hole < 3; hole++)
		for (size_t i = 0; i < 10000; i++)
			free(blocks[hole][i]);
}

static void shuffle(char **blocks, unsigned int *seed, size_t steps, int touched)
{
	static const size_t limits[] = { 60, 120, 1000, 1000, 20000 };

	while (steps--) {
		char **block = &blocks[(size_t)rand_r(seed) % SLOTS];
		const size_t size = 1 + (size_t)rand_r(seed) % limits[rand_r(seed) % 5];

		free(*block);
		*block = touched && size % 4 ? filled(size) : malloc(size);
	}
}

/* A long life, then a mass of fastbin chunks that only malloc_trim() will merge. */
static void *live(void *seed_value)
{
	unsigned int seed = (unsigned int)(uintptr_t)seed_value;
	char *blocks[SLOTS] = { 0 }, *tiny[SLOTS];

	shuffle(blocks, &seed, 3 * SLOTS, 1);
	for (size_t i = 0; i < SLOTS; i++)
		tiny[i] = filled(40);
	for (size_t i = 0; i < SLOTS; i++)
		if (i % 16)
			free(blocks[i]);
	for (size_t i = 0; i < SLOTS; i++)
		free(tiny[i]);
	return NULL;
}

static void *live_and_stay(void *seed)
{
	char *cached = malloc(1010);

	/* The first thread outgrows its arena's first mapping. */
	for (size_t i = 0; seed == (void *)1 && i < 700; i++)
		must(malloc(100000));
	printf("tid%zu=%d\ncached%zu=%p\n", (size_t)seed, gettid(), (size_t)seed,
	       (void *)(cached - 2 * sizeof(size_t)));
	live(seed);
	filled(1010);
	free(cached);
	sem_post(&done);
	for (;;)
		pause();
}

static void threads(void)
{
	pthread_t thread;

	sem_init(&done, 0, 0);
	for (uintptr_t i = 1; i <= 2; i++) {
		must(!pthread_create(&thread, NULL, live_and_stay, (void *)i));
		sem_wait(&done);
	}
	named("mmapped", MIB);
	live(NULL);
}

/* Every other chunk is freed, in an order that leaps about. */
static void many(void)
{
	char *first = malloc(24);

	for (size_t i = 1; i < number; i++)
		must(malloc(24));
	for (size_t i = 0; i < number / 2; i++)
		free(first + i * 7919 % (number / 2) * 64);
}

static void overflow(void)
{
	char *culprit = filled(24);

	named("victim", 24);
	memset(culprit, 'A', malloc_usable_size(culprit) + sizeof(size_t));
}

static void double_free(void)
{
	char *other = filled(40), *victim = overfill_tcache("twice", 40);

	fact_address("victim", other);
	release(victim);
	release(other);
	release(victim);
}

static void use_after_free(void)
{
	char *victim = named("victim", 5000);

	filled(24);
	release(victim);
	memset(victim, 'A', sizeof(size_t));
}

static void foreign(void)
{
	filled(100000);
	must(sbrk(10000) != (void *)-1);
	live(NULL);
}

/* The headers after the first few pages go to swap. */
static void swapped(void)
{
	char *start = filled(10000), *end = start;

	for (size_t i = 0; i < 10; i++)
		end = filled(10000);
	start += 2 * PAGE - (uintptr_t)start % PAGE;
	must(!madvise(start, (size_t)(end - start) / PAGE * PAGE, MADV_PAGEOUT));
}

static void forked(void)
{
	pid_t child;

	threads();
	child = fork();
	if (!child)
		for (;;)
			pause();
	fact_number("child", child);
}

static void churn(void)
{
	static char *blocks[SLOTS];
	unsigned int seed = 1;

	shuffle(blocks, &seed, SLOTS, 0);
	say_ready();
	for (;;)
		shuffle(blocks, &seed, SLOTS, 0);
}

/* In glibc 2.36 this makes a heap, but no tcache. */
static void aligned(void)
{
	fact_address("aligned", aligned_alloc(64, 64));
}

/* A large block at the top of a VMA of round size, above much that is in RAM. */
static void buried(void)
{
	const size_t size = 8 * MIB - PAGE;
	char *below = (char *)((uintptr_t)malloc(4 * MIB) / PAGE * PAGE) - size;

	must(mmap(below, size, PROT_READ | PROT_WRITE,
		  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0) == below);
	memset(below, 'x', size);
}

static void nothing(void)
{
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */

static const struct scene {
	const char *name;
	void (*build)(void);
	int sound; /* so that mallinfo2() can be asked */
} scenes[] = {
	{ "three", three, 1 },	     { "states", states, 1 },
	{ "holes", holes, 1 },	     { "threads", threads, 1 },
	{ "many", many, 1 },	     { "foreign", foreign, 1 },
	{ "forked", forked, 1 },     { "swapped", swapped, 0 },
	{ "overflow", overflow, 0 }, { "double-free", double_free, 0 },
	{ "churn", churn, 0 },	     { "use-after-free", use_after_free, 0 },
	{ "nothing", nothing, 0 },   { "aligned", aligned, 1 },
	{ "buried", buried, 1 },     { "unmerged", unmerged, 1 },
};

int main(int argc, char **argv)
{
	const struct scene *scene = scenes;

	heap_truth_prepare();
	must(argc > 1);
	number = argc > 2 ? strtoul(argv[2], NULL, 10) : 0;
	while (strcmp(scene->name, argv[1]) != 0)
		must(++scene < scenes + sizeof(scenes) / sizeof(*scenes));
	scene->build();
	if (!scene->sound)
		ready();
	heap_truth_tell();
}
