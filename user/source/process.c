// SPDX-License-Identifier: GPL-2.0
#include "source/process.h"

#include <dirent.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "source/x86_machine.h"

/* Task flags in /proc/PID/stat. */
#define PF_EXITING 0x4
#define PF_KTHREAD 0x200000
#define PF_RANDOMIZE 0x400000

/* Fields of that file, as proc(5) numbers them. */
enum {
	STAT_PARENT = 4,
	STAT_FLAGS = 9,
	STAT_MINOR_FAULTS = 10,
	STAT_MAJOR_FAULTS = 12,
	STAT_THREADS = 20,
	STAT_BORN = 22,
	STAT_SIZE = 23,
	STAT_RESIDENT = 24,
	STAT_START_BRK = 47
};

char *proc_read(int directory, const char *name, size_t *size)
{
	const int fd = openat(directory, name, O_RDONLY | O_CLOEXEC);
	GString *text;
	char chunk[4096];
	ssize_t count;

	if (fd < 0)
		return NULL;
	text = g_string_new(NULL);
	while ((count = read(fd, chunk, sizeof(chunk))) > 0)
		g_string_append_len(text, chunk, count);
	close(fd);
	if (size)
		*size = text->len;
	return g_string_free(text, count < 0);
}

GArray *proc_list(int directory, const char *name)
{
	GArray *ids = g_array_new(false, false, sizeof(pid_t));
	const int fd = openat(directory, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	DIR *listing = fd < 0 ? NULL : fdopendir(fd);

	if (!listing)
		return ids;
	for (const struct dirent *entry; (entry = readdir(listing));) {
		const pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);

		if (id > 0)
			g_array_append_val(ids, id);
	}
	closedir(listing);
	return ids;
}

bool process_fail(const struct process *process, int code, GError **error)
{
	const char *why;

	switch (code) {
	case ENOENT:
	case ESRCH:
		return fail(error, ESRCH, "no such process: %d", process->pid);
	case ENXIO:
		why = "is a kernel thread: it has no user address space";
		break;
	case EOWNERDEAD:
		why = "is a zombie: it has exited, and its memory is gone";
		break;
	case ESTALE:
		why = "exited or called execve while it was being read";
		break;
	case EPERM:
	case EACCES:
		return fail(error, EACCES, "permission denied for process %d (%s); %s",
			    process->pid, process->comm,
			    geteuid() ? "run with sudo" :
					"it takes CAP_SYS_PTRACE over that process");
	default:
		errno = code;
		return fail_errno(error, "cannot read process %d", process->pid);
	}
	return fail(error, code, "process %d (%s) %s", process->pid, process->comm, why);
}

/* The name, which is field 2, may hold any character, brackets too. */
void stat_name(const char *stat, char *name, size_t size)
{
	const char *start = strchr(stat, '('), *end = strrchr(stat, ')');

	if (start && end && start < end)
		g_strlcpy(name, start + 1, MIN(size, (size_t)(end - start)));
}

char stat_state(const char *stat)
{
	const char *end = strrchr(stat, ')');

	if (!end || !end[1])
		return '\0';
	return end[2];
}

uint64_t stat_number(const char *stat, unsigned int field)
{
	const char *at = strrchr(stat, ')');

	while (at && field-- > 2)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) : 0;
}

/* Returns 0 if this thread has an address space, and else an errno value. */
static int read_stat(int proc, struct process *process)
{
	g_autofree char *text = proc_read(proc, "stat", NULL);
	uint64_t flags;

	if (!text || !stat_state(text))
		return ESRCH;
	flags = stat_number(text, STAT_FLAGS);
	if (!process->comm[0])
		stat_name(text, process->comm, sizeof(process->comm));
	process->state = stat_state(text);
	process->parent = (pid_t)stat_number(text, STAT_PARENT);
	process->randomised = flags & PF_RANDOMIZE;
	process->threads = (unsigned int)stat_number(text, STAT_THREADS);
	process->start_brk = stat_number(text, STAT_START_BRK) ?: UNKNOWN;
	if (flags & PF_KTHREAD)
		return ENXIO;
	return flags & PF_EXITING ? EOWNERDEAD : 0;
}

bool process_pulse(pid_t pid, struct pulse *pulse)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
	g_autofree char *text = proc_read(AT_FDCWD, path, NULL);

	if (!text || !stat_state(text))
		return false;
	*pulse = (struct pulse){
		.born = stat_number(text, STAT_BORN),
		.faults =
			stat_number(text, STAT_MINOR_FAULTS) + stat_number(text, STAT_MAJOR_FAULTS),
		.size = stat_number(text, STAT_SIZE),
		.resident = stat_number(text, STAT_RESIDENT),
		.threads = stat_number(text, STAT_THREADS),
		.is_zombie = stat_state(text) == 'Z',
	};
	return true;
}

GArray *process_children(pid_t pid)
{
	GArray *children = g_array_new(false, false, sizeof(pid_t));
	g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GArray) threads = proc_list(AT_FDCWD, tasks);

	array_for_each(const pid_t, tid, threads) {
		g_autofree char *path = g_strdup_printf("%s/%d/children", tasks, *tid);
		g_autofree char *text = proc_read(AT_FDCWD, path, NULL);
		pid_t child;

		for (char *rest = text; rest && (child = (pid_t)strtol(rest, &rest, 10));)
			g_array_append_val(children, child);
	}
	return children;
}

static uint64_t status_field(const char *text, const char *key)
{
	const char *line = text ? strstr(text, key) : NULL;

	return line ? strtoull(line + strlen(key), NULL, 10) : UNKNOWN;
}

static uint64_t status_bytes(const char *text, const char *key)
{
	const uint64_t kib = status_field(text, key);

	return kib == UNKNOWN ? UNKNOWN : kib * KIB;
}

uint64_t process_pss(int proc)
{
	g_autofree char *text = proc_read(proc, "smaps_rollup", NULL);

	return status_bytes(text, "\nPss:");
}

static void read_status(int proc, struct process *process)
{
	g_autofree char *text = proc_read(proc, "status", NULL);

	if (text)
		process->pid = (pid_t)status_field(text, "\nTgid:");
	process->uid = (uid_t)status_field(text, "\nUid:");
	process->gid = (gid_t)status_field(text, "\nGid:");
	process->table_bytes = status_bytes(text, "\nVmPTE:");
}

void process_take_auxv(struct process *process, const void *vector, size_t size)
{
	size_t word;
	uint64_t first;

	process->entry = process->interpreter_base = UNKNOWN;
	process->word_size = sizeof(uint64_t);
	if (!vector || size < sizeof(first))
		return;
	/* Types are small, so high bits in the first word are a 32-bit entry's value. */
	memcpy(&first, vector, sizeof(first));
	word = first >> 32 ? sizeof(uint32_t) : sizeof(uint64_t);
	process->word_size = (unsigned int)word;
	for (size_t at = 0; at + 2 * word <= size; at += 2 * word) {
		uint64_t type = 0, value = 0;

		memcpy(&type, vector + at, word);
		memcpy(&value, vector + at + word, word);
		if (type == AT_NULL)
			break;
		if (type == AT_ENTRY)
			process->entry = value;
		if (type == AT_BASE)
			process->interpreter_base = value;
	}
}

static void read_auxv(int proc, struct process *process)
{
	size_t size = 0;
	g_autofree char *vector = proc_read(proc, "auxv", &size);

	process_take_auxv(process, vector, size);
}

static int open_thread(pid_t tid, struct process *process, int *code)
{
	char path[32];
	int proc;

	snprintf(path, sizeof(path), "/proc/%d", tid);
	proc = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	*code = proc < 0 ? errno : read_stat(proc, process);
	if (proc >= 0 && *code)
		close(proc);
	return *code ? -1 : proc;
}

pid_t process_parent(pid_t pid)
{
	struct process process = { 0 };
	int code;
	const int proc = open_thread(pid, &process, &code);

	if (proc >= 0)
		close(proc);
	return process.parent;
}

/* A main thread that has exited lingers without the address space that its workers still use. */
static int open_survivor(pid_t id, struct process *process, pid_t *tid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", id);
	g_autoptr(GArray) threads = proc_list(AT_FDCWD, path);

	array_for_each(const pid_t, thread, threads) {
		int code;
		const int proc = open_thread(*thread, process, &code);

		if (proc >= 0) {
			*tid = *thread;
			return proc;
		}
	}
	return -1;
}

int process_open(pid_t id, struct process *process, pid_t *tid, GError **error)
{
	struct rlimit limit;
	int code, proc;

	*process = (struct process){ .pid = id };
	*tid = id;
	proc = open_thread(id, process, &code);
	if (code == EOWNERDEAD)
		proc = open_survivor(id, process, tid);
	if (proc < 0) {
		process_fail(process, code, error);
		return -1;
	}
	read_status(proc, process);
	read_auxv(proc, process);
	process->levels = x86_machine_levels();
	process->stack_limit = prlimit(*tid, RLIMIT_STACK, NULL, &limit) ? UNKNOWN : limit.rlim_cur;
	return proc;
}
