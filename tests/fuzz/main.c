// SPDX-License-Identifier: GPL-2.0
/*
 * libFuzzer's way in. FUZZ_TARGET names the target, and FUZZ_SEEDS its seeds. With FUZZ_BLIND set,
 * coverage steers nothing, so that the inputs are the same on every run and machine.
 */
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>
#include <zlib.h>

#include "fuzz.h"

/* For one input. CPU time, so that a loaded machine is no finding. */
#define SECONDS_MAX 10
#define OUTPUT_MAX (256 * MIB)
#define RANDOM_BYTES_MAX 64

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned int seed);
const char *__asan_default_options(void);
const char *__ubsan_default_options(void);

static const struct fuzz_target *target;
static GPtrArray *seeds;
static GRand *dice;
static bool is_blind;

/* Images and interned names are never freed, by design. A small quarantine makes fork cheap. */
const char *__asan_default_options(void)
{
	return "detect_leaks=0:quarantine_size_mb=16:malloc_context_size=8:allocator_may_return_null=1";
}

const char *__ubsan_default_options(void)
{
	return "print_stacktrace=1";
}

void fuzz_fail(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	dprintf(STDERR_FILENO, "ERROR: %s\n", g_strdup_vprintf(format, args));
	va_end(args);
	abort();
}

static void on_excess(int number G_GNUC_UNUSED)
{
	static const char message[] = "ERROR: too much CPU time or output\n";

	if (write(STDERR_FILENO, message, sizeof(message) - 1) < 0)
		_exit(EXIT_FAILURE);
	abort();
}

static void on_complaint(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED,
			 const char *message, void *context G_GNUC_UNUSED)
{
	fuzz_fail("GLib: %s", message);
}

void fuzz_start_clock(void)
{
	setitimer(ITIMER_PROF, &(struct itimerval){ .it_value.tv_sec = SECONDS_MAX }, NULL);
}

unsigned int input_choose(struct input input, size_t count)
{
	return crc32_z(0, input.bytes, input.size) % count;
}

void scratch_fill(struct scratch *scratch, off_t offset, const void *bytes, size_t size)
{
	if (!*scratch->path) {
		scratch->fd = memfd_create("fuzz", MFD_CLOEXEC);
		snprintf(scratch->path, sizeof(scratch->path), "/proc/self/fd/%d", scratch->fd);
	}
	fuzz_require(!ftruncate(scratch->fd, 0) && !ftruncate(scratch->fd, offset));
	fuzz_require(!size || pwrite(scratch->fd, bytes, size, offset) == (ssize_t)size);
}

static void seeds_load(const char *list)
{
	g_auto(GStrv) paths = g_strsplit(list, " ", -1);

	seeds = g_ptr_array_new();
	for (char **path = paths; *path; path++) {
		char *bytes;
		size_t size;

		fuzz_require(g_file_get_contents(*path, &bytes, &size, NULL));
		g_ptr_array_add(seeds, g_bytes_new_take(bytes, size));
	}
}

int LLVMFuzzerInitialize(int *argc G_GNUC_UNUSED, char ***argv G_GNUC_UNUSED)
{
	static const struct fuzz_target *const targets[] = {
		&snapshot_target, &recording_target, &records_target, &proc_target,  &typed_target,
		&code_target,	  &elf_target,	     &heap_target,    &stack_target, &link_target,
	};

	for (size_t i = 0; i < G_N_ELEMENTS(targets); i++)
		if (!g_strcmp0(targets[i]->name, getenv("FUZZ_TARGET")))
			target = targets[i];
	if (!target)
		fuzz_fail("FUZZ_TARGET names no target; see tests/fuzz/run");
	is_blind = *(getenv("FUZZ_BLIND") ?: "");
	dice = g_rand_new_with_seed(1);
	seeds_load(getenv("FUZZ_SEEDS") ?: "");
	g_log_set_default_handler(on_complaint, NULL);
	signal(SIGPROF, on_excess);
	signal(SIGXFSZ, on_excess);
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ OUTPUT_MAX, OUTPUT_MAX });
	if (target->prepare)
		target->prepare();
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	fuzz_start_clock();
	target->take((struct input){ bytes, size });
	return 0;
}

static size_t roll(size_t sides)
{
	return g_rand_int(dice) % sides;
}

static size_t spoil(uint8_t *bytes, size_t size, size_t room)
{
	static const char telling[] = "\x00\x01\x7f\x80\xff\n\033 09f-";
	const size_t at = roll(size), wanted = 1 + roll(roll(2) ? 10 : 200);
	const size_t length = MIN(wanted, size - at), kind = roll(8);

	if (kind == 0 && length < size) {
		memmove(bytes + at, bytes + at + length, size - at - length);
		return size - length;
	}
	if (kind == 1 && size + length <= room) {
		memmove(bytes + at + length, bytes + at, size - at);
		return size + length;
	}
	if (kind == 2)
		memset(bytes + at, telling[roll(sizeof(telling) - 1)], MIN(length, 10));
	else if (kind <= 4)
		bytes[at] = telling[roll(sizeof(telling) - 1)];
	else
		bytes[at] ^= 1 << roll(CHAR_BIT);
	return size;
}

/* A seed with a few faults or, for a target that has no seeds, noise. */
static size_t invent(uint8_t *bytes, size_t room)
{
	const void *seed;
	size_t size;

	if (!seeds->len) {
		size = 1 + roll(MIN(RANDOM_BYTES_MAX, room));
		for (size_t i = 0; i < size; i++)
			bytes[i] = roll(UINT8_MAX + 1);
		return size;
	}
	seed = g_bytes_get_data(seeds->pdata[roll(seeds->len)], &size);
	size = MIN(size, room);
	memcpy(bytes, seed, size);
	for (size_t faults = 1 + roll(4); faults--;)
		size = spoil(bytes, size, room);
	return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned int seed)
{
	if (is_blind)
		return invent(bytes, room);
	g_rand_set_seed(dice, seed);
	return roll(4) ? LLVMFuzzerMutate(bytes, size, room) : invent(bytes, room);
}
