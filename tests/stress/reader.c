// SPDX-License-Identifier: GPL-2.0
/* The readers, and what must be true of an answer however the target changes meanwhile. */
#include <string.h>

#include "../targets/clock.h"
#include "races.h"

#define THREADS_MAX 64
#define ENTRY_NX (1ULL << 63)

struct reader {
	struct answer answer;
	int memory;
	char identity; /* of the process selected on `memory`; 0 if it has not been read */
};

static int one_file = -1;
static bool isolating; /* the kernel keeps a second top table for user mode */

void share_one_file(void)
{
	must((one_file = open(RECORDS, O_RDONLY)) >= 0);
}

/* Ends the reader unless the race explains errno. Returns false, for a look that is cut short. */
static bool excuse(const char *what)
{
	const unsigned int flags = race->flags;

	if ((flags & MORTAL) && errno == ESTALE)
		board->sights |= SAW_STALE;
	else if ((flags & FAILING) && errno == ENOMEM)
		board->sights |= SAW_NO_MEMORY;
	else if ((flags & UNLOADING) && (errno == ENOENT || errno == ENXIO))
		board->sights |= SAW_NO_MODULE;
	else if (!((flags & MORTAL) && (errno == ESRCH || errno == EOWNERDEAD)) &&
		 !((flags & FAILING) && errno == EFAULT) &&
		 !((flags & ONE_FILE) && errno == EINVAL))
		err(1, "%s: %s", race->name, what);
	return false;
}

static bool seek(int fd, int selector, uint64_t value)
{
	return choose(fd, selector, value) >= 0 || excuse("seek");
}

static bool begin(struct answer *answer, enum vmview_query query, const char *start, size_t size)
{
	answer->size = answer->at = 0;
	/* The copy out then faults, in the address space that is being walked. */
	if (race->flags & INSIDE)
		must(madvise(answer->buffer + -(uintptr_t)answer->buffer % PAGE,
			     sizeof(answer->buffer) - PAGE, MADV_DONTNEED) == 0);
	return seek(answer->fd, VMVIEW_SEEK_START, (uintptr_t)start) &&
	       seek(answer->fd, VMVIEW_SEEK_END, (uintptr_t)start + size) &&
	       seek(answer->fd, VMVIEW_SEEK_QUERY, query);
}

/* A read whose copy fails loses nothing. With a shared file, only the framing can be checked. */
static const void *next(struct answer *answer)
{
	const void *record;

	do {
		record = next_record(answer);
	} while (record ? race->flags & ONE_FILE : (race->flags & FAILING) && errno == EFAULT);
	return record;
}

static bool ended_well(void)
{
	return !errno || excuse("read");
}

static void note_run(const struct vmview_run *run)
{
	board->sights |= (run->flags & VMVIEW_PAGE_SHARED ? SAW_SHARED : 0) |
			 (run->flags & VMVIEW_PAGE_PROTNONE ? SAW_PROTNONE : 0) |
			 (run->page_shift == 21 ? SAW_HUGE : 0) |
			 (run->page_shift == 30 ? SAW_GIGANTIC : 0) |
			 (run->state == VMVIEW_STATE_SWAP ? SAW_SWAP : 0) |
			 (run->state == VMVIEW_STATE_MIGRATING ? SAW_MIGRATING : 0);
}

static bool is_resident(const struct vmview_run *run)
{
	return run->state == VMVIEW_STATE_ANON || run->state == VMVIEW_STATE_FILE ||
	       run->state == VMVIEW_STATE_MIGRATING;
}

/* Records are in order, and each VMA's runs lie in it and make up its totals. */
static bool walk(struct answer *answer)
{
	static const enum vmview_query queries[] = { VMVIEW_QUERY_TOTALS, VMVIEW_QUERY_RUNS,
						     VMVIEW_QUERY_FRAMES };
	const enum vmview_query query = queries[pick(3)];
	const bool whole = !pick(32);
	uint64_t at = 0, reported = 0, lowest = UINT64_MAX, resident = 0, total = 0;
	const void *record;

	if (!begin(answer, query, whole ? NULL : ARENA, whole ? 1ULL << 47 : GIB))
		return false;
	while ((record = next(answer))) {
		const struct vmview_run *run = record;
		const struct vmview_vma *vma = record;

		if (type_of(record) == VMVIEW_RECORD_RUN) {
			must(at <= run->start && run->start < run->end);
			if (!whole)
				note_run(run);
			lowest = lowest < run->start ? lowest : run->start;
			resident += is_resident(run) ? run->end - run->start : 0;
			at = run->end;
			continue;
		}
		must(type_of(record) == VMVIEW_RECORD_VMA);
		must(reported <= vma->start && vma->start < vma->end);
		must(vma->start <= lowest && at <= vma->end);
		must(query == VMVIEW_QUERY_TOTALS ||
		     vma->usage.rss + vma->usage.hugetlb == resident);
		must(vma->usage.pss <= vma->usage.rss && vma->usage.rss <= vma->end - vma->start);
		total += vma->usage.rss;
		at = reported = vma->end;
		lowest = UINT64_MAX;
		resident = 0;
	}
	if (!ended_well())
		return false;
	must(!resident && (whole || !(race->flags & RESIDENT) || total == ARENA_SIZE));
	board->walks++;
	return true;
}

/* No thread comes twice, the witness is never left out, and no page of its stack is missing. */
static bool capture(struct answer *answer)
{
	const uint64_t top = (uintptr_t)STACK + STACK_SIZE;
	uint32_t tids[THREADS_MAX], count = 0, witnesses = 0;
	uint64_t reached = top; /* by the witness's bytes */
	bool checking = false;
	const void *record;

	if (!begin(answer, VMVIEW_QUERY_STACKS, NULL, 0))
		return false;
	while ((record = next(answer))) {
		const struct vmview_thread *thread = record;
		const struct vmview_stack_bytes *bytes = record;

		if (type_of(record) == VMVIEW_RECORD_THREAD) {
			const bool is_witness =
				thread->registers.sp - (uintptr_t)STACK < STACK_SIZE;

			for (uint32_t i = 0; i < count; i++)
				must(tids[i] != thread->tid);
			must(count < THREADS_MAX);
			tids[count++] = thread->tid;
			witnesses += is_witness;
			checking = is_witness && !(thread->flags & VMVIEW_THREAD_UNSTABLE);
			if (checking)
				reached = thread->registers.sp;
			if (thread->flags & VMVIEW_THREAD_UNSTABLE)
				board->sights |= SAW_UNSTABLE;
		} else if (type_of(record) == VMVIEW_RECORD_STACK_BYTES && checking) {
			must(bytes->start <= reached);
			reached = bytes->end;
		}
	}
	if (!ended_well())
		return false;
	must(reached == top && (witnesses == 1 || (race->flags & (MORTAL | ONE_FILE))));
	board->captures += count > 0;
	return true;
}

/* With page-table isolation, the kernel's own top table forbids executing user memory. */
static bool translate(struct answer *answer)
{
	const struct vmview_translation *record;

	if (!begin(answer, VMVIEW_QUERY_TRANSLATE, ARENA + pick(ARENA_SIZE), 0))
		return false;
	while ((record = next(answer))) {
		must(record->depth <= record->levels && !(record->entries[0] & ENTRY_NX));
		must(!isolating || record->root / PAGE % 2);
	}
	return ended_well();
}

/* A freed or foreign page would show as a wrong mark, and another process as a wrong identity. */
static bool read_memory(struct reader *reader)
{
	const char *page = ARENA + pick(ARENA_SIZE / PAGE) * PAGE;
	char byte;

	if (pread(reader->memory, &byte, 1, (off_t)page) == 1)
		must(byte == mark_of(page) || (!byte && !(race->flags & RESIDENT)));
	else if ((race->flags & RESIDENT) || (errno != ENODATA && errno != EFAULT))
		return excuse("pread");

	if (pread(reader->memory, &byte, 1, (off_t)IDENTITY) != 1) {
		/* The program that a target execs has no identity. */
		return (errno == EFAULT && (race->flags & MORTAL) && !reader->identity) ||
		       excuse("pread of the identity");
	}
	must(!reader->identity || byte == reader->identity);
	reader->identity = byte;
	return true;
}

/* All processes, the other readers among them. */
static bool read_text(struct answer *answer)
{
	static const char *const paths[] = { "/sys/kernel/debug/vmview/tasks",
					     "/sys/kernel/debug/vmview/layout",
					     "/sys/kernel/debug/vmview/pages",
					     "/sys/kernel/debug/vmview/stack" };
	int fd = open(paths[pick(4)], O_RDONLY);
	ssize_t size;

	if (fd < 0)
		return excuse("open of a text file");
	while ((size = read(fd, answer->buffer, 1 + pick(sizeof(answer->buffer)))) > 0)
		continue;
	if (size < 0)
		excuse("read of a text file");
	must(close(fd) == 0);
	return true;
}

static bool look(struct reader *reader)
{
	struct answer *answer = &reader->answer;

	return (pick(3) ? walk(answer) : capture(answer)) && (pick(2) || read_memory(reader)) &&
	       (pick(8) || translate(answer)) && (pick(512) || read_text(answer));
}

static bool open_on_target(int *fd, const char *path, pid_t pid)
{
	if (*fd < 0 && (*fd = open(path, O_RDONLY)) < 0)
		return excuse("open");
	return seek(*fd, VMVIEW_SEEK_PID, pid);
}

/* A few looks at whichever process is the target now. Returns false if they were cut short. */
static bool visit(struct reader *reader)
{
	const pid_t pid = board->pid;
	bool well;

	reader->identity = 0;
	well = pid && open_on_target(&reader->answer.fd, RECORDS, pid) &&
	       open_on_target(&reader->memory, MEMORY, pid);
	for (size_t left = 1 + pick(16); well && left; left--)
		well = look(reader);

	if ((race->flags & (FAILING | UNLOADING)) || !pick(8)) {
		if (reader->answer.fd != one_file)
			close(reader->answer.fd);
		close(reader->memory);
		reader->answer.fd = one_file;
		reader->memory = -1;
	}
	return well;
}

void run_reader(void)
{
	struct reader *reader = malloc(sizeof(*reader));

	must(reader);
	reader->answer.fd = one_file;
	reader->memory = -1;
	isolating = getenv("PTI");
	if (race->flags & FAILING)
		write_number("/proc/self/make-it-fail", 1);

	while (!board->over) {
		const double began = microseconds();

		if (!visit(reader))
			usleep(500);
		/* Or the module would never be free to go, on a fast machine or a slow one. */
		if (race->flags & UNLOADING)
			usleep(pick(1 + 6 * (size_t)(microseconds() - began)));
	}
	free(reader);
}
