// SPDX-License-Identifier: GPL-2.0
#include "source/probes.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/io_uring.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "model/syscall.h"
#include "model/syscall_args.h"
#include "model/x86.h"
#include "source/machine.h"
#include "source/process.h"

#ifdef __clang_analyzer__
/* The analyser takes it that nothing declared in a system header frees its argument. */
/* NOLINTNEXTLINE(readability-redundant-declaration) */
void bpf_object__destroy_skeleton(struct bpf_object_skeleton *s);
#endif
#include "probes.skel.h"

#define BTF_PATH "/sys/kernel/btf/vmlinux"
#define THP_DIRECTORY "/sys/kernel/mm/transparent_hugepage"
#define INITIAL_PID_NAMESPACE 0xeffffffc /* its inode */
#define KPROBE_ON_RETURN 1
#define CHUNK_BYTES (PROBE_CHUNK_ENTRIES * PAGE_BYTES)

static uint64_t setting_number(const char *path)
{
	g_autofree char *text = proc_read(AT_FDCWD, path, NULL);

	return text ? g_ascii_strtoull(text, NULL, 10) : 0;
}

/* The largest anonymous folio that is enabled and is mapped by small entries; else 0. */
static uint64_t anon_folio_bytes(void)
{
	for (uint64_t kib = 1024; kib > PAGE_BYTES / KIB; kib /= 2) {
		g_autofree char *path =
			g_strdup_printf(THP_DIRECTORY "/hugepages-%" PRIu64 "kB/enabled", kib);
		const char *choice = machine_choice(path);

		if (choice && !g_str_equal(choice, "never"))
			return kib * KIB;
	}
	return 0;
}

static void control_prepare(struct probe_control *control)
{
	const uint64_t around = setting_number(DEBUGFS "/fault_around_bytes");

	control->anon_chunks = (uint32_t)((anon_folio_bytes() + CHUNK_BYTES - 1) / CHUNK_BYTES);
	control->around_chunks = (uint32_t)MAX(around / CHUNK_BYTES, 1);
	for (unsigned int word_size = 4; word_size <= 8; word_size += 4) {
		uint8_t *wanted = control->string_args[word_size == 4];

		syscall_paths_mark(word_size, wanted, PROBE_SYSCALL_NUMBERS);
		wanted[syscall_number(word_size, "prctl")] = PROBE_WANT_VMA_NAME;
		wanted[syscall_number(word_size, word_size == 4 ? "mmap2" : "mmap")] =
			PROBE_WANT_STACK;
	}
}

bool probe_set_check(GError **error)
{
	if (!machine_has_capability(CAP_SYS_ADMIN))
		return fail(error, EPERM, "tracing needs root (CAP_SYS_ADMIN): run it with sudo");
	if (machine_is_confidential())
		return fail(error, EPERM,
			    "the kernel is in confidentiality lockdown, which "
			    "forbids tracing: boot with lockdown=integrity");
	if (!machine_has_btf())
		return fail(error, ENOENT,
			    "tracing needs the kernel's BTF, and " BTF_PATH
			    " is missing: boot a kernel built with CONFIG_DEBUG_INFO_BTF");
	return true;
}

G_GNUC_PRINTF(2, 0)
static int library_log(enum libbpf_print_level level, const char *format, va_list args)
{
	return level == LIBBPF_WARN && getenv("VMVIEW_DEBUG") ? vfprintf(stderr, format, args) : 0;
}

/*
 * Removing an fexit program waits for RCU Tasks. Before Linux 6.9 that waits for the init of a pid
 * namespace that is ending, which waits for its tasks, and so for vmview if it is one of them.
 */
static bool fexit_can_deadlock(void)
{
	struct utsname system;
	struct stat pids;

	uname(&system);
	return strverscmp(system.release, "6.9") < 0 &&
	       (stat("/proc/self/ns/pid", &pids) || pids.st_ino != INITIAL_PID_NAMESPACE);
}

static bool skeleton_load(struct probes *skeleton, size_t ring_size)
{
	struct bpf_program *unused =
		fexit_can_deadlock() ? skeleton->progs.fault_end : skeleton->progs.fault_return;

	return !bpf_program__set_autoload(unused, false) &&
	       !bpf_map__set_max_entries(skeleton->maps.ring, (uint32_t)ring_size) &&
	       !probes__load(skeleton);
}

static bool load(struct probe_set *set, size_t ring_size, GError **error)
{
	libbpf_set_print(library_log);
	set->skeleton = probes__open();
	if (set->skeleton && skeleton_load(set->skeleton, ring_size))
		return true;
	if (errno == EPERM)
		return fail(error, EPERM,
			    "the kernel does not allow eBPF here: run as root, "
			    "outside any container");
	return fail(error, errno,
		    "this kernel does not accept the probes (%s); they need Linux 6.1 "
		    "or later, and VMVIEW_DEBUG=1 shows the details",
		    g_strerror(errno));
}

int probe_event_open(struct perf_event_attr *attributes, pid_t tid, int program)
{
	int fd;

	attributes->size = sizeof(*attributes);
	/* A program on a kprobe or tracepoint runs on every CPU, whichever is named. */
	fd = (int)syscall(SYS_perf_event_open, attributes, tid, tid < 0 ? 0 : -1, -1,
			  PERF_FLAG_FD_CLOEXEC);
	if (fd >= 0 && ioctl(fd, PERF_EVENT_IOC_SET_BPF, program)) {
		close(fd);
		return -1;
	}
	return fd;
}

/* A mount of our own, attached nowhere, so that it does not matter what the system has mounted. */
static int tracefs_open(void)
{
	const int context = fsopen("tracefs", FSOPEN_CLOEXEC);
	int root = -1;

	if (context < 0)
		return -1;
	if (!fsconfig(context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		root = fsmount(context, FSMOUNT_CLOEXEC, 0);
	close(context);
	return root;
}

/* By hand: libbpf's links detach as they are closed, and closing is the keeper's job. */
static int attach_one(const struct bpf_program *program, int tracefs)
{
	const char *section = bpf_program__section_name(program);
	const char *point = strchr(section, '/') + 1;
	const int fd = bpf_program__fd(program);
	struct perf_event_attr attributes = { 0 };
	g_autofree char *path = NULL;

	switch (bpf_program__type(program)) {
	case BPF_PROG_TYPE_KPROBE:
		attributes.type =
			(uint32_t)setting_number("/sys/bus/event_source/devices/kprobe/type");
		attributes.config = g_str_has_prefix(section, "kretprobe/") ? KPROBE_ON_RETURN : 0;
		attributes.kprobe_func = (uintptr_t)point;
		errno = EOPNOTSUPP;
		return attributes.type ? probe_event_open(&attributes, -1, fd) : -1;
	case BPF_PROG_TYPE_TRACEPOINT:
		path = g_strdup_printf("/proc/self/fd/%d/events/%s/id", tracefs, point);
		attributes.type = PERF_TYPE_TRACEPOINT;
		attributes.config = setting_number(path);
		return attributes.config ? probe_event_open(&attributes, -1, fd) : -1;
	case BPF_PROG_TYPE_RAW_TRACEPOINT:
		return bpf_raw_tracepoint_open(point, fd);
	default:
		return bpf_raw_tracepoint_open(NULL, fd);
	}
}

static bool attach(struct probe_set *set, GError **error)
{
	const int tracefs = tracefs_open();
	struct bpf_program *program;
	int fd = 0;

	if (tracefs < 0)
		return fail_errno(error, "tracing needs tracefs, which cannot be mounted");
	bpf_object__for_each_program(program, set->skeleton->obj)
	{
		if (!bpf_program__autoload(program) || program == set->skeleton->progs.task_seed ||
		    program == set->skeleton->progs.task_milestone)
			continue;
		fd = attach_one(program, tracefs);
		if (fd < 0) {
			fail_errno(error, "cannot attach to %s",
				   bpf_program__section_name(program));
			break;
		}
		g_array_append_val(set->attachments, fd);
	}
	close(tracefs);
	return fd >= 0;
}

/*
 * Detaching waits for several grace periods, in whoever drops the last reference. So the last are
 * those of an idle io_uring, which a kernel worker drops once it is closed. Without one, vmview
 * waits.
 */
static int keeper_new(const GArray *attachments)
{
	struct io_uring_params parameters = { 0 };
	const int keeper = (int)syscall(SYS_io_uring_setup, 1, &parameters);

	if (keeper < 0 || !syscall(SYS_io_uring_register, keeper, IORING_REGISTER_FILES,
				   attachments->data, attachments->len))
		return keeper;
	close(keeper);
	return -1;
}

static void attachments_close(GArray *attachments)
{
	array_for_each(const int, fd, attachments)
		close(*fd);
	g_array_set_size(attachments, 0);
}

static bool install(struct probe_set *set, size_t ring_size, GError **error)
{
	set->attachments = g_array_new(false, false, sizeof(int));
	set->keeper = -1;
	if (!probe_set_check(error) || !load(set, ring_size, error))
		return false;
	control_prepare(&set->skeleton->bss->control);
	set->control = &set->skeleton->bss->control;
	set->ring = bpf_map__fd(set->skeleton->maps.ring);
	set->milestone_program = bpf_program__fd(set->skeleton->progs.task_milestone);
	if (!attach(set, error))
		return false;
	set->keeper = keeper_new(set->attachments);
	if (set->keeper >= 0)
		attachments_close(set->attachments);
	return true;
}

struct probe_set *probe_set_new(size_t ring_size, GError **error)
{
	struct probe_set *set = g_new0(struct probe_set, 1);

	if (install(set, ring_size, error))
		return set;
	probe_set_free(set);
	return NULL;
}

void probe_set_free(struct probe_set *set)
{
	attachments_close(set->attachments);
	g_array_unref(set->attachments);
	probes__destroy(set->skeleton);
	if (set->keeper >= 0)
		close(set->keeper);
	g_free(set);
}

bool probe_set_follow(struct probe_set *set, pid_t pid, bool from_exec, GError **error)
{
	struct bpf_link *link = bpf_program__attach_iter(set->skeleton->progs.task_seed, NULL);
	const int tasks = link ? bpf_iter_create(bpf_link__fd(link)) : -1;
	ssize_t result = -1;
	char nothing;

	set->control->target = (uint32_t)pid;
	set->control->wait_for_exec = from_exec;
	while (tasks >= 0 && (result = read(tasks, &nothing, 1)) < 0 && errno == EAGAIN)
		continue;
	if (result < 0)
		fail_errno(error, "cannot list the threads of process %d", pid);
	if (tasks >= 0)
		close(tasks);
	bpf_link__destroy(link);
	return result >= 0 && (set->control->direct_map ||
			       fail(error, ENOTSUP, "cannot find this kernel's page tables"));
}
