// SPDX-License-Identifier: GPL-2.0
#include "source/activity.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

#include "model/syscall.h"
#include "model/x86_registers.h"

#define DEFAULT_PRIORITY 20
#define LOCK_CONTENDED 2

static const char *const descriptor_calls[] = {
	"read",		"readv",      "pread64",	"preadv",
	"preadv2",	"write",      "writev",		"pwrite64",
	"pwritev",	"pwritev2",   "recvfrom",	"recvmsg",
	"recvmmsg",	"sendto",     "sendmsg",	"sendmmsg",
	"accept",	"accept4",    "connect",	"ioctl",
	"fcntl",	"fcntl64",    "flock",		"fsync",
	"fdatasync",	"close",      "splice",		"tee",
	"sendfile",	"getdents64", "epoll_wait",	"epoll_pwait",
	"epoll_pwait2", "syncfs",     "io_uring_enter", "mq_timedreceive",
	NULL,
};
static const char *const poll_calls[] = { "poll", "ppoll", "ppoll_time64", NULL };
static const char *const select_calls[] = { "select", "_newselect", "pselect6", "pselect6_time64",
					    NULL };

static void read_priority(pid_t tid, struct activity *activity)
{
	static const char *const policies[] = { "normal", "fifo", "round-robin", "batch",
						NULL,	  "idle", "deadline",	 "ext" };
	const int policy = sched_getscheduler(tid) & ~SCHED_RESET_ON_FORK;
	struct sched_param real_time = { 0 };

	errno = 0;
	activity->nice = getpriority(PRIO_PROCESS, (id_t)tid);
	if (errno || policy < 0 || policy >= (int)G_N_ELEMENTS(policies))
		return;
	activity->policy = policies[policy];
	activity->priority = DEFAULT_PRIORITY + activity->nice;
	if ((policy == SCHED_FIFO || policy == SCHED_RR) && !sched_getparam(tid, &real_time))
		activity->priority = -1 - real_time.sched_priority;
	else if (policy == SCHED_DEADLINE)
		activity->priority = -101;
}

static void add_file(const struct target *target, pid_t tid, int descriptor,
		     struct activity *activity)
{
	char link[64], path[PATH_MAX];
	ssize_t length;

	if (descriptor < 0 || activity->file_count == ACTIVITY_FILES_MAX)
		return;
	snprintf(link, sizeof(link), "task/%d/fd/%d", tid, descriptor);
	length = readlinkat(target->proc, link, path, sizeof(path));
	activity->files[activity->file_count++] =
		(struct activity_file){ descriptor,
					length < 0 ? NULL : g_strndup(path, (size_t)length) };
}

static void read_polled(struct target *target, const struct thread *thread,
			struct activity *activity)
{
	struct pollfd entries[ACTIVITY_FILES_MAX];
	const size_t count = MIN(x86_syscall_argument(thread, 1), G_N_ELEMENTS(entries));
	const size_t size = target_read(target, x86_syscall_argument(thread, 0), entries,
					count * sizeof(*entries));

	for (size_t i = 0; i < size / sizeof(*entries); i++)
		add_file(target, thread->tid, entries[i].fd, activity);
}

static void read_selected(struct target *target, const struct thread *thread,
			  struct activity *activity)
{
	const int count = (int)MIN(x86_syscall_argument(thread, 0), FD_SETSIZE);
	fd_set reading = { 0 }, writing = { 0 };

	target_read(target, x86_syscall_argument(thread, 1), &reading, (size_t)(count + 7) / 8);
	target_read(target, x86_syscall_argument(thread, 2), &writing, (size_t)(count + 7) / 8);
	for (int descriptor = 0; descriptor < count; descriptor++)
		if (FD_ISSET(descriptor, &reading) || FD_ISSET(descriptor, &writing))
			add_file(target, thread->tid, descriptor, activity);
}

static bool is_thread(const struct target *target, uint32_t tid)
{
	char path[32];

	snprintf(path, sizeof(path), "task/%u", tid);
	return tid && !faccessat(target->proc, path, F_OK, 0);
}

/* A futex is only a word. These are the ways in which it, or glibc, names an owner. */
static void read_lock(struct target *target, const struct thread *thread, struct activity *activity)
{
	const uint64_t operation = x86_syscall_argument(thread, 1) & FUTEX_CMD_MASK;
	struct {
		uint32_t word, count, owner;
	} mutex = { 0 };
	uint32_t owner;

	if (operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET &&
	    operation != FUTEX_LOCK_PI && operation != FUTEX_LOCK_PI2)
		return;
	activity->lock = x86_syscall_argument(thread, 0);
	if (target_read(target, activity->lock, &mutex, sizeof(mutex)) < sizeof(mutex.word))
		return;
	activity->lock_word = mutex.word;
	/* The kernel clears a thread's id when it exits, and wakes the waiters as if shared. */
	activity->is_join = operation == FUTEX_WAIT_BITSET && !(mutex.word & FUTEX_WAITERS) &&
			    !(x86_syscall_argument(thread, 1) & FUTEX_PRIVATE_FLAG) &&
			    is_thread(target, mutex.word);
	if (activity->is_join || (mutex.word & FUTEX_WAITERS))
		owner = mutex.word & FUTEX_TID_MASK;
	else
		owner = mutex.word == LOCK_CONTENDED ? mutex.owner : 0;
	activity->owner = is_thread(target, owner) ? (pid_t)owner : 0;
}

void activity_read(struct target *target, const struct thread *thread, struct activity *activity)
{
	const unsigned int word_size = x86_syscall_word_size(thread);
	const char *call = word_size ? syscall_name(word_size, thread->registers.orig_ax) : NULL;
	int descriptor;

	*activity = (struct activity){ .syscall = call, .lock = UNKNOWN, .lock_word = UNKNOWN };
	read_priority(thread->tid, activity);
	if (!call)
		return;
	if (g_str_has_prefix(call, "futex") && (!call[5] || g_str_has_suffix(call, "time64")))
		read_lock(target, thread, activity);
	else if (g_strv_contains(descriptor_calls, call))
		add_file(target, thread->tid, (int)x86_syscall_argument(thread, 0), activity);
	else if (g_strv_contains(poll_calls, call))
		read_polled(target, thread, activity);
	else if (g_strv_contains(select_calls, call))
		read_selected(target, thread, activity);
	else if (g_str_equal(call, "socketcall") &&
		 target_read(target, x86_syscall_argument(thread, 1), &descriptor,
			     sizeof(descriptor)) == sizeof(descriptor))
		add_file(target, thread->tid, descriptor, activity);
}
