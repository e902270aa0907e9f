// SPDX-License-Identifier: GPL-2.0
/*
 * module-fuzz SEED COUNT   makes that many random seeks and reads on the module's files
 * module-fuzz PID          writes the module's answers about a process, as a seed for the fuzzer
 *
 * Its child, which lies still, is the truth: whatever came before, the module must still answer
 * for it as it did at first.
 */
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "module-client.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define ROOM ((size_t)2 * VMVIEW_READ_MIN)
#define BINARY_FILES 2
#define UNTOUCHED 0x5a

static const char *const paths[] = { RECORDS,
				     MEMORY,
				     "/sys/kernel/debug/vmview/tasks",
				     "/sys/kernel/debug/vmview/layout",
				     "/sys/kernel/debug/vmview/pages",
				     "/sys/kernel/debug/vmview/stack" };

static unsigned short dice[3];
static struct answer answer;
static char pattern[16 * PAGE];
static char *buffer; /* ROOM bytes, then a page that cannot be written */
static pid_t child, zombie;
static long records, bytes, refusals;

static uint64_t roll(uint64_t sides)
{
	return (uint64_t)nrand48(dice) % sides;
}

static uint64_t any_number(void)
{
	const uint64_t high = roll(INT_MAX), low = roll(INT_MAX);

	return (high << 33 ^ low) >> roll(64);
}

static uint64_t any_address(void)
{
	const uint64_t near[] = { 0,
				  (uintptr_t)pattern,
				  (uintptr_t)buffer + ROOM,
				  (uintptr_t)__builtin_frame_address(0),
				  UINT64_C(1) << 47,
				  UINT64_C(1) << 56,
				  UINT64_C(0xffffffffff600000),
				  any_number() };
	const uint64_t address = near[roll(COUNT(near))];

	return roll(4) ? address + roll(4 * PAGE) - 2 * PAGE : address;
}

static uint64_t any_pid(void)
{
	const uint64_t pids[] = { child,  child, child, child,	      getpid(),
				  zombie, 2,	 0,	any_number(), (UINT64_C(1) << 32) + child };

	return pids[roll(COUNT(pids))];
}

static void note(ssize_t result)
{
	static const int documented[] = { EINVAL, EPROTO,  ESRCH,  ENXIO,    EOWNERDEAD,
					  EFAULT, ENODATA, ESTALE, EOVERFLOW };
	bool known = result >= 0;

	for (size_t i = 0; i < COUNT(documented); i++)
		known |= errno == documented[i];
	must(known);
	refusals += result < 0;
}

static void seek_binary(int fd)
{
	const int selector = roll(3) ? (int)roll(VMVIEW_SEEK_THREAD + 2) : VMVIEW_SEEK_QUERY;
	uint64_t value = roll(VMVIEW_QUERY_LAYOUT + 2);

	if (selector == VMVIEW_SEEK_PID || (selector == VMVIEW_SEEK_THREAD && roll(2)))
		value = any_pid();
	if (selector == VMVIEW_SEEK_START || selector == VMVIEW_SEEK_END)
		value = any_address() & ((UINT64_C(1) << VMVIEW_SEEK_SHIFT) - 1);
	if (roll(16))
		note(choose(fd, selector, value));
	else
		note(lseek(fd, (off_t)any_number(), (int)roll(SEEK_HOLE + 2)));
}

static void check_records(const char *start, ssize_t size)
{
	for (ssize_t at = 0; at < size; records++) {
		struct vmview_header header;

		memcpy(&header, start + at, sizeof(header));
		at += header.size;
		must(header.type >= VMVIEW_RECORD_PROCESS &&
		     header.type <= VMVIEW_RECORD_STACK_BYTES);
		must(header.size >= sizeof(header) && header.size % 8 == 0 && at <= size);
	}
}

/* Now and then the buffer ends early, and the kernel must stop there. */
static void read_some(int fd, size_t file)
{
	const size_t size = file >= BINARY_FILES ? roll(PAGE) :
			    roll(4)		 ? VMVIEW_READ_MIN + roll(PAGE) :
						   roll(VMVIEW_READ_MIN);
	char *start = roll(8) ? buffer + roll(8) : buffer + ROOM - roll(PAGE);
	const bool fits = start + size < buffer + ROOM;
	const off_t offset = file >= BINARY_FILES ? (off_t)roll(PAGE) : (off_t)any_address();
	ssize_t result;

	if (fits)
		start[size] = UNTOUCHED;
	result = file == 1 || !roll(4) ? pread(fd, start, size, offset) : read(fd, start, size);
	note(result);
	must(result <= (ssize_t)size && (!fits || start[size] == UNTOUCHED));
	if (file == 0)
		check_records(start, result);
	bytes += result > 0 ? result : 0;
}

static uint64_t digest_layout(int fd)
{
	uint64_t digest = 0;

	answer.fd = fd;
	must(choose(fd, VMVIEW_SEEK_PID, child) >= 0);
	ask(&answer, VMVIEW_QUERY_LAYOUT);
	for (const struct vmview_vma *vma; (vma = next_record(&answer));)
		digest = 31 * (31 * digest + vma->start) + vma->end + vma->flags;
	must(!errno && digest);
	return digest;
}

static void check_truth(const int *fds, uint64_t layout)
{
	must(digest_layout(fds[0]) == layout && choose(fds[1], VMVIEW_SEEK_PID, child) >= 0);
	must(pread(fds[1], buffer, sizeof(pattern), (off_t)pattern) == sizeof(pattern));
	must(!memcmp(buffer, pattern, sizeof(pattern)));
}

static void start_children(void)
{
	siginfo_t info;

	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = (char)roll(256);
	zombie = fork();
	if (!zombie)
		_exit(0);
	child = fork();
	if (!child) {
		raise(SIGSTOP);
		_exit(0);
	}
	must(!waitid(P_PID, zombie, &info, WEXITED | WNOWAIT));
	must(!waitid(P_PID, child, &info, WSTOPPED));
}

static void kill_child(void)
{
	kill(child, SIGKILL);
}

static void fuzz(long count)
{
	int fds[COUNT(paths)];
	uint64_t layout;

	buffer = mmap(NULL, ROOM + PAGE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(!mprotect(buffer, ROOM, PROT_READ | PROT_WRITE));
	start_children();
	must(!atexit(kill_child));
	for (size_t file = 0; file < COUNT(paths); file++)
		must((fds[file] = open(paths[file], O_RDONLY)) >= 0);
	layout = digest_layout(fds[0]);
	for (long step = 0; step < count; step++) {
		/* The text files walk every process, which is slow. */
		const size_t file = roll(32) ? !roll(3) : BINARY_FILES + roll(4);

		if (!roll(200))
			must(!close(fds[file]) && (fds[file] = open(paths[file], O_RDONLY)) >= 0);
		else if (!roll(100))
			check_truth(fds, layout);
		else if (roll(2))
			read_some(fds[file], file);
		else if (file < BINARY_FILES)
			seek_binary(fds[file]);
		else
			note(lseek(fds[file], (off_t)roll(2 * PAGE) - 100,
				   (int)roll(SEEK_END + 1)));
	}
	check_truth(fds, layout);
	printf("%ld calls: %ld records, %ld bytes, %ld refusals\n", count, records, bytes,
	       refusals);
	must(records && refusals);
}

static void write_answers(pid_t pid)
{
	static const enum vmview_query queries[] = { VMVIEW_QUERY_FRAMES, VMVIEW_QUERY_TRANSLATE,
						     VMVIEW_QUERY_STACKS };

	answer.fd = open_on(RECORDS, pid);
	for (size_t i = 0; i < COUNT(queries); i++) {
		ask(&answer, queries[i]);
		for (const struct vmview_header *record; (record = next_record(&answer));)
			must(fwrite(record, record->size, 1, stdout) == 1);
		must(choose(answer.fd, VMVIEW_SEEK_START, 0x400000) >= 0);
	}
}

int main(int argc, char **argv)
{
	const long number = argc > 1 ? strtol(argv[1], NULL, 10) : 0;

	must(argc > 1);
	memcpy(dice, &number, sizeof(dice));
	if (argc > 2)
		fuzz(strtol(argv[2], NULL, 10));
	else
		write_answers((pid_t)number);
}
