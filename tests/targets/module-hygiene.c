// SPDX-License-Identifier: GPL-2.0
/*
 * module-hygiene PID: checks that no answer about a sleeping process holds a stale byte, and that
 * none about it or about this program, whose threads run, holds a kernel address.
 *
 * Debian's kernels zero what they allocate, which would hide a byte that the module leaves
 * unwritten. But an open file keeps its buffer, so a used one must answer as a new one does.
 */
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wpadded"
#include <vmview/abi.h>
#pragma GCC diagnostic pop

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "module-client.h"

#define FILTH 0xa5
#define ANSWER_MAX (4 * MIB)
#define CAPTURES 100
/* Another process that starts or ends moves the map counts of shared pages. */
#define TRIES 20

static struct answer answer;
static unsigned int types_seen;

/* The lowest is that of five levels. Above the highest are small negative numbers. */
static bool is_kernel_address(uint64_t word)
{
	return word >= 0xff00000000000000 && word < 0xffffffffff000000;
}

static void check_no_address(const struct vmview_header *record)
{
	const uint64_t *words = (const uint64_t *)record;
	const struct vmview_process *process = (const void *)record;

	types_seen |= 1U << record->type;
	/* Those are the program's own, and anything may be among them. */
	if (record->type == VMVIEW_RECORD_STACK_BYTES)
		return;
	for (size_t i = 0; i < record->size / sizeof(*words); i++)
		if (is_kernel_address(words[i]) &&
		    (record->type != VMVIEW_RECORD_PROCESS ||
		     (const void *)&words[i] != &process->kernel_start))
			errx(1, "word %zu of a record of type %u is %jx", i, record->type,
			     (uintmax_t)words[i]);
	if (record->type == VMVIEW_RECORD_KERNEL_FRAME)
		must(!strstr(((const struct vmview_kernel_frame *)record)->symbol, "0xff0000") &&
		     !strstr(((const struct vmview_kernel_frame *)record)->symbol, "ffffff"));
}

/* Returns the size of the answer, which it keeps in `bytes`. */
static size_t collect(int fd, pid_t pid, enum vmview_query query, char *bytes)
{
	const struct vmview_header *record;
	size_t size = 0;

	answer.fd = fd;
	must(choose(fd, VMVIEW_SEEK_PID, pid) >= 0);
	ask(&answer, query);
	while ((record = next_record(&answer))) {
		check_no_address(record);
		must(size + record->size <= ANSWER_MAX);
		memcpy(bytes + size, record, record->size);
		size += record->size;
	}
	must(!errno && size);
	return size;
}

/* Leaves the buffer full of filth, but for the first records: names of VMAs, or a stack. */
static void soil(int fd, enum vmview_query how, char *bytes)
{
	volatile char filth[64 * 1024];

	for (size_t i = 0; i < sizeof(filth); i++)
		filth[i] = (char)FILTH;
	/* This makes the buffer as large as it gets, so that no later query replaces it. */
	must(choose(fd, VMVIEW_SEEK_PID, getpid()) >= 0);
	must(choose(fd, VMVIEW_SEEK_QUERY, VMVIEW_QUERY_STACKS) >= 0);
	collect(fd, getpid(), how, bytes);
}

static bool answers_alike(pid_t pid, enum vmview_query query, enum vmview_query soiling)
{
	static char clean[ANSWER_MAX], dirty[ANSWER_MAX];
	const int fresh = open_on(RECORDS, pid), used = open_on(RECORDS, pid);
	size_t size;
	bool alike;

	soil(used, soiling, dirty);
	size = collect(fresh, pid, query, clean);
	alike = collect(used, pid, query, dirty) == size && !memcmp(clean, dirty, size);
	close(fresh);
	close(used);
	return alike;
}

static void map_filthy_name(void)
{
	char name[200] = "";
	int fd;

	memset(name, FILTH, sizeof(name) - 1);
	fd = memfd_create(name, 0);
	must(mmap((void *)MIB, PAGE, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0) != MAP_FAILED);
}

static void *run(void *calls)
{
	for (;;)
		if (calls)
			getppid();
	return NULL;
}

static void capture_running_threads(void)
{
	static char bytes[ANSWER_MAX];
	const int fd = open_on(RECORDS, getpid());
	pthread_t thread;

	must(pthread_create(&thread, NULL, run, NULL) == 0);
	must(pthread_create(&thread, NULL, run, bytes) == 0);
	for (int i = 0; i < CAPTURES; i++)
		collect(fd, getpid(), VMVIEW_QUERY_STACKS, bytes);
}

int main(int argc, char **argv)
{
	const enum vmview_query soilings[] = { VMVIEW_QUERY_STACKS, VMVIEW_QUERY_LAYOUT };
	const pid_t pid = argc == 2 ? (pid_t)strtol(argv[1], NULL, 10) : 0;

	map_filthy_name();
	for (int query = VMVIEW_QUERY_PROCESS; query <= VMVIEW_QUERY_LAYOUT; query++)
		for (size_t how = 0; how < 2; how++)
			for (int tries = 1; !answers_alike(pid, query, soilings[how]); tries++)
				if (tries == TRIES)
					errx(1, "a used file answers query %d differently", query);
	capture_running_threads();
	must(types_seen == (2U << VMVIEW_RECORD_STACK_BYTES) - 2);
	return 0;
}
