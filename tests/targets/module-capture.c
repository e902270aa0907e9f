// SPDX-License-Identifier: GPL-2.0
/*
 * module-capture threads PID: prints the tid of every thread record.
 * module-capture deep TID: follows the chain beyond the capture, and prints its length.
 * module-capture anyhow|running|in-syscall TID SLOT: captures module-thread's worker until it has
 * often been found so, checks that each capture is of one moment, and prints the last.
 */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "module-client.h"

#define CAPTURES 50

static struct answer answer;

static struct {
	struct vmview_thread thread;
	uint32_t links, chain_end;
	struct vmview_link innermost, outermost;
	uint64_t start, end; /* of the stack bytes */
	uint32_t slot;
	char outermost_kernel[256];
} seen;

static void take_bytes(const struct vmview_stack_bytes *bytes, uint64_t slot)
{
	must(bytes->start >= seen.end &&
	     bytes->header.size == sizeof(*bytes) + bytes->end - bytes->start);
	seen.start = seen.start ? seen.start : bytes->start;
	seen.end = bytes->end;
	if (bytes->start <= slot && slot < bytes->end)
		memcpy(&seen.slot, bytes->bytes + (slot - bytes->start), sizeof(seen.slot));
}

static void take_chain(const struct vmview_chain *chain)
{
	seen.links = chain->count;
	seen.chain_end = chain->end;
	if (chain->count) {
		seen.innermost = chain->links[0];
		seen.outermost = chain->links[chain->count - 1];
	}
}

static void capture(enum vmview_query query, uint64_t slot)
{
	const void *record;

	memset(&seen, 0, sizeof(seen));
	ask(&answer, query);
	while ((record = next_record(&answer))) {
		if (type_of(record) == VMVIEW_RECORD_THREAD)
			seen.thread = *(const struct vmview_thread *)record;
		else if (type_of(record) == VMVIEW_RECORD_CHAIN)
			take_chain(record);
		else if (type_of(record) == VMVIEW_RECORD_STACK_BYTES)
			take_bytes(record, slot);
		else
			snprintf(seen.outermost_kernel, sizeof(seen.outermost_kernel), "%s",
				 ((const struct vmview_kernel_frame *)record)->symbol);
	}
	must(!errno && seen.thread.tid);
}

static bool found(const char *how)
{
	bool on_cpu = seen.thread.flags & VMVIEW_THREAD_ON_CPU;

	if (!strcmp(how, "in-syscall"))
		return on_cpu && (int32_t)seen.thread.registers.orig_ax >= 0;
	return on_cpu || !strcmp(how, "anyhow");
}

static void capture_often(const char *how, uint64_t slot)
{
	const struct vmview_registers *registers = &seen.thread.registers;
	bool narrow = false;

	for (int good = 0; good < CAPTURES;) {
		capture(VMVIEW_QUERY_STACKS, slot);
		if (seen.thread.flags & VMVIEW_THREAD_UNSTABLE)
			continue;
		narrow = seen.thread.flags & VMVIEW_THREAD_32BIT;
		must((uint32_t)(narrow ? registers->di : registers->bx) - seen.slot <= 1);
		must(seen.start <= registers->sp &&
		     seen.start + VMVIEW_RED_ZONE + 8 > registers->sp);
		good += found(how);
	}
	printf("bits=%d frame=%llx return=%llx tls=%llx\n", narrow ? 32 : 64,
	       seen.innermost.frame_pointer, seen.innermost.return_address,
	       narrow ? registers->gs_base : registers->fs_base);
	printf("syscall=%d%s %s\n", (int32_t)registers->orig_ax,
	       seen.thread.flags & VMVIEW_THREAD_32BIT_SYSCALL ? " (i386)" : "",
	       seen.outermost_kernel);
}

static void follow_deep(pid_t tid)
{
	int memory = open_on(MEMORY, tid);
	uint64_t switches, link[2];
	long frames = 0;

	capture(VMVIEW_QUERY_STACKS, 0);
	must(seen.links == VMVIEW_CHAIN_MAX && seen.chain_end == VMVIEW_CHAIN_TOO_DEEP);
	must(seen.end - seen.start <= VMVIEW_STACK_MAX &&
	     seen.end - seen.start > VMVIEW_STACK_MAX - PAGE);
	switches = seen.thread.switches;

	/* Counts the frames that return into descend(), as the last one of the chain does. */
	for (link[0] = seen.outermost.frame_pointer;; frames++) {
		must(pread(memory, link, sizeof(link), (off_t)link[0]) == sizeof(link));
		if (link[1] != seen.outermost.return_address)
			break;
	}
	capture(VMVIEW_QUERY_REGISTERS, 0);
	must(seen.thread.switches == switches && !seen.thread.flags && !seen.end);
	printf("%ld\n", VMVIEW_CHAIN_MAX - 1 + frames);
}

int main(int argc, char **argv)
{
	const struct vmview_thread *thread;
	pid_t id;

	must(argc > 2);
	alarm(120);
	id = (pid_t)strtol(argv[2], NULL, 10);
	answer.fd = open_on(RECORDS, id);
	if (!strcmp(argv[1], "threads")) {
		for (ask(&answer, VMVIEW_QUERY_REGISTERS); (thread = next_record(&answer));)
			printf("%u\n", thread->tid);
		return errno != 0;
	}

	must(choose(answer.fd, VMVIEW_SEEK_THREAD, id) >= 0);
	if (argc > 3)
		capture_often(argv[1], strtoull(argv[3], NULL, 16));
	else
		follow_deep(id);
	return 0;
}
