// SPDX-License-Identifier: GPL-2.0
/*
 * module-access WHO: opens each of the module's files and leaves an answer half read, becomes WHO,
 * and prints what each way of reading then gives: the first file's results, and any that differ.
 */
#include <linux/capability.h>
#include <sched.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/sendfile.h>
#include <sys/syscall.h>

#include "module-client.h"

#define STUDENT 4242
#define FILES 6
#define ADMIN (1U << CAP_SYS_ADMIN)
#define PTRACE (1U << CAP_SYS_PTRACE)

static const char *const names[FILES] = {
	"records", "memory", "tasks", "layout", "pages", "stack"
};
static struct answer answer;

static void keep_capabilities(uint32_t wanted)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3, 0 };
	struct __user_cap_data_struct sets[2];

	must(syscall(SYS_capget, &header, sets) == 0);
	sets[0].effective = sets[0].permitted &= wanted;
	must(syscall(SYS_capset, &header, sets) == 0);
}

static void write_file(const char *path, const char *text)
{
	const int fd = open(path, O_WRONLY);

	must(fd >= 0 && write(fd, text, strlen(text)) > 0 && close(fd) == 0);
}

static void become(const char *who)
{
	if (!strcmp(who, "user")) {
		must(setuid(STUDENT) == 0);
	} else if (!strcmp(who, "user-with-both")) {
		must(prctl(PR_SET_KEEPCAPS, 1) == 0 && setuid(STUDENT) == 0);
		keep_capabilities(ADMIN | PTRACE);
	} else if (!strcmp(who, "namespace-root")) {
		must(unshare(CLONE_NEWUSER) == 0);
		write_file("/proc/self/uid_map", "0 0 1");
	} else if (!strcmp(who, "root-without-admin")) {
		keep_capabilities(~ADMIN);
	} else if (!strcmp(who, "root-without-ptrace")) {
		keep_capabilities(~PTRACE);
	} else if (!strcmp(who, "root-in-lockdown")) {
		write_file("/sys/kernel/security/lockdown", "confidentiality");
	} else {
		must(!strcmp(who, "root"));
	}
}

static const char *outcome(long result)
{
	return result < 0 ? strerrorname_np(errno) : "ok";
}

static const char *path_of(int file)
{
	static char path[64];

	snprintf(path, sizeof(path), "/sys/kernel/debug/vmview/%s", names[file]);
	return path;
}

/* A text file then holds the rest of its line, and `records` the rest of its batch. */
static int open_and_begin(int file)
{
	const int fd = file < 2 ? open_on(path_of(file), getpid()) : open(path_of(file), O_RDONLY);

	if (file == 0) {
		answer.fd = fd;
		ask(&answer, VMVIEW_QUERY_RUNS);
		must_fail(syscall(SYS_read, fd, NULL, VMVIEW_READ_MIN), EFAULT);
	} else if (file > 1) {
		must(read(fd, answer.buffer, 1) == 1);
	}
	return fd;
}

static void try_reading(int file, int fd, char *report, size_t size)
{
	const off_t place = file < 2 ? VMVIEW_SEEK(VMVIEW_SEEK_PID, 1) : 0;
	const char *opened = outcome(open(path_of(file), O_RDONLY)), *got;
	int ends[2];

	got = outcome(file == 1 ? pread(fd, answer.buffer, 1, (off_t)&fd) :
				  read(fd, answer.buffer, file ? 1 : VMVIEW_READ_MIN));
	snprintf(report, size, "open=%s read=%s seek=%s", opened, got,
		 outcome(lseek(fd, place, SEEK_SET)));

	/* These are for nobody. */
	must(open(path_of(file), O_RDWR) < 0);
	must(mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0) == MAP_FAILED);
	must(pipe(ends) == 0 && sendfile(ends[1], fd, NULL, PAGE) < 0);
}

int main(int argc, char **argv)
{
	char reports[FILES][64];
	int fds[FILES];

	must(argc == 2);
	for (int file = 0; file < FILES; file++)
		fds[file] = open_and_begin(file);
	become(argv[1]);
	for (int file = 0; file < FILES; file++) {
		try_reading(file, fds[file], reports[file], sizeof(reports[file]));
		if (!file)
			puts(reports[file]);
		else if (strcmp(reports[file], reports[0]) != 0)
			printf("%s: %s\n", names[file], reports[file]);
	}
	return 0;
}
