// SPDX-License-Identifier: GPL-2.0
/*
 * What the kernel says. The fuzzer looks at itself, but the input stands in for its directory in
 * /proc, or for the module's answer to every query. tests/fuzz/sow writes both kinds.
 */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"
#include "source/activity.h"
#include "source/machine.h"
#include "source/x86_stop.h"

#define SEPARATOR "\n==>\n"
#define SOUND_PROC "tests/fuzz/corpus/proc/static"
/* Where a program that is not a PIE begins, and so the input's pagemap does. */
#define FIRST_ADDRESS 0x400000

/* In the input's order. */
static const char *const names[] = { "stat",  "status", "auxv",	 "syscall",
				     "stack", "maps",	"smaps", "pagemap" };

static struct scratch files[G_N_ELEMENTS(names)], answer;
static char *pid, *own_directory, *stand_in;
static int records = -1;

int __real_open(const char *path, int flags, ...);
off_t __real_lseek(int fd, off_t offset, int whence);
typeof(__real_open) __wrap_open;
typeof(__real_lseek) __wrap_lseek;
typeof(activity_read) __real_activity_read, __wrap_activity_read;
typeof(x86_stop_read_held) __wrap_x86_stop_read_held;

/* No target reaches a module that this machine may have loaded, or its frames. */
int __wrap_open(const char *path, int flags, ...)
{
	va_list args;
	mode_t mode;

	va_start(args, flags);
	mode = flags & O_CREAT ? va_arg(args, mode_t) : 0;
	va_end(args);
	if (g_str_equal(path, DEBUGFS "/vmview/records"))
		return records = __real_open(answer.path, flags);
	if (g_str_equal(path, DEBUGFS "/vmview/memory"))
		path = "/dev/null";
	else if (g_str_has_prefix(path, "/proc/kpage"))
		path = files[G_N_ELEMENTS(names) - 1].path;
	else if (!g_strcmp0(path, own_directory))
		path = stand_in;
	return __real_open(path, flags, mode);
}

off_t __wrap_lseek(int fd, off_t offset, int whence)
{
	return __real_lseek(fd, fd == records && offset >> VMVIEW_SEEK_SHIFT ? 0 : offset, whence);
}

/* An id from an input may be that of any process on this machine. These two would act on it. */
void __wrap_activity_read(struct target *target, const struct thread *thread,
			  struct activity *activity)
{
	struct thread own = *thread;

	own.tid = stand_in ? getpid() : thread->tid;
	__real_activity_read(target, &own, activity);
}

bool __wrap_x86_stop_read_held(struct thread *thread G_GNUC_UNUSED)
{
	return false;
}

static void proc_fill(struct input input)
{
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
		const uint8_t *end = memmem(input.bytes, input.size, SEPARATOR, strlen(SEPARATOR));
		const size_t size = end ? (size_t)(end - input.bytes) : input.size;
		const size_t taken = size + (end ? strlen(SEPARATOR) : 0);
		const off_t offset =
			g_str_equal(names[i], "pagemap") ? FIRST_ADDRESS / PAGE_BYTES * 8 : 0;

		scratch_fill(&files[i], offset, input.bytes, size);
		input = (struct input){ input.bytes + taken, input.size - taken };
	}
}

static void proc_prepare(void)
{
	g_autofree char *sound = NULL, *thread = NULL;
	size_t size;
	int directory;

	fuzz_require(g_file_get_contents(SOUND_PROC, &sound, &size, NULL));
	proc_fill((struct input){ (const uint8_t *)sound, size });
	pid = g_strdup_printf("%d", getpid());
	own_directory = g_strconcat("/proc/", pid, NULL);
	thread = g_strconcat("task/", pid, NULL);
	stand_in = g_dir_make_tmp("vmview-fuzz.XXXXXX", NULL);
	fuzz_require(stand_in);
	directory = open(stand_in, O_PATH | O_CLOEXEC);
	fuzz_require(!mkdirat(directory, "task", S_IRWXU) && !symlinkat("..", directory, thread));
	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		fuzz_require(!symlinkat(files[i].path, directory, names[i]));
	close(directory);
}

static void look(struct input input, const char *source)
{
	static const char *const lines[] = {
		"map @",
		"map --json --all @",
		"pages @",
		"pages --json @",
		"addr --brief @ 400000 401234 4bc000 7ffffffde000 7fffffffe000",
		"addr --brief --json @ 400000 7fffffffe000",
		"stack @",
		"stack --json @",
		"heap @",
		"link @",
		"save @ -o /dev/null",
	};
	g_autofree char *line = g_strconcat(lines[input_choose(input, G_N_ELEMENTS(lines))],
					    " --source=", source, NULL);

	output_of_command(line, pid);
}

static void proc_take(struct input input)
{
	proc_fill(input);
	look(input, "procfs");
}

static void records_take(struct input input)
{
	scratch_fill(&answer, 0, input.bytes, input.size);
	look(input, "module");
}

const struct fuzz_target proc_target = { "proc", proc_prepare, proc_take };
const struct fuzz_target records_target = { "records", proc_prepare, records_take };
