// SPDX-License-Identifier: GPL-2.0
#include "source/tracee.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/syscall.h"
#include "model/x86_calls.h"
#include "source/launch.h"
#include "source/thread_file.h"

#define TRACE_OPTIONS                                                                        \
	(PTRACE_O_EXITKILL | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXIT | \
	 PTRACE_O_TRACESYSGOOD)
#define SYSCALL_TRAP (SIGTRAP | 0x80)
#define NAP_MAX_MICROSECONDS 10000

struct traced_thread {
	pid_t tid;
	bool stopped;
	bool job_stopped; /* by SIGSTOP or its like, and waiting for SIGCONT */
	bool stepping;
	int signal; /* to deliver when it resumes */
	uint64_t goal; /* a breakpoint of its own, in place of the shared ones */
	struct breakpoints armed;
	struct stop stop;
};

static struct traced_thread *thread_find(const struct tracee *tracee, pid_t tid)
{
	return g_hash_table_lookup(tracee->threads, GINT_TO_POINTER(tid));
}

static struct traced_thread *thread_add(struct tracee *tracee, pid_t tid)
{
	struct traced_thread *thread = g_new0(struct traced_thread, 1);

	thread->tid = tid;
	g_hash_table_insert(tracee->threads, GINT_TO_POINTER(tid), thread);
	return thread;
}

static void thread_forget(struct tracee *tracee, pid_t tid)
{
	g_queue_remove_all(&tracee->waiting, thread_find(tracee, tid));
	g_hash_table_remove(tracee->threads, GINT_TO_POINTER(tid));
}

static void threads_forget(struct tracee *tracee)
{
	g_queue_clear(&tracee->waiting);
	g_hash_table_remove_all(tracee->threads);
}

static bool thread_arm(const struct tracee *tracee, struct traced_thread *thread)
{
	const struct breakpoints own = { { thread->goal } };

	return x86_debug_arm(thread->tid, &thread->armed,
			     thread->goal || thread->stepping ? &own : &tracee->breakpoints);
}

static void thread_resume(void *tid G_GNUC_UNUSED, void *data, void *context)
{
	const struct tracee *tracee = context;
	struct traced_thread *thread = data;
	enum __ptrace_request request = tracee->stop_at_syscalls ? PTRACE_SYSCALL : PTRACE_CONT;

	if (!thread->stopped)
		return;
	if (thread->job_stopped)
		request = PTRACE_LISTEN;
	else if (thread->stepping)
		request = PTRACE_SINGLESTEP;
	thread_arm(tracee, thread);
	ptrace(request, thread->tid, NULL, (long)thread->signal);
	thread->stopped = false;
	thread->signal = 0;
}

/* One thread's exit, or its death by another's execve, is not the end of the process. */
static bool exit_ends_process(const struct tracee *tracee, struct stop *stop)
{
	const unsigned int word_size = x86_word_size(&stop->registers);
	unsigned long status = 0;

	ptrace(PTRACE_GETEVENTMSG, stop->tid, NULL, &status);
	stop->status = (int)status;
	return WIFSIGNALED(stop->status) || g_hash_table_size(tracee->threads) == 1 ||
	       x86_syscall_number(&stop->registers) == syscall_number(word_size, "exit_group");
}

static enum stop_cause signal_cause(struct traced_thread *thread, int number)
{
	siginfo_t *signal = &thread->stop.signal;

	if (number == SYSCALL_TRAP)
		return STOP_SYSCALL;
	ptrace(PTRACE_GETSIGINFO, thread->tid, NULL, signal);
	if (number == SIGTRAP && signal->si_code == TRAP_HWBKPT)
		return STOP_BREAKPOINT;
	if (number == SIGTRAP && thread->stepping && signal->si_code == TRAP_UNK)
		return STOP_HANDLER;
	/* The second is how a step over a syscall ends. */
	if (number == SIGTRAP && thread->stepping &&
	    (signal->si_code == TRAP_TRACE || signal->si_code == TRAP_BRKPT))
		return STOP_STEP;
	thread->signal = number;
	return STOP_SIGNAL;
}

/* A thread must be waited for from its birth on. By the time that is reported, it may be gone. */
static void clone_note(struct tracee *tracee, pid_t parent)
{
	unsigned long child = 0;

	if (!ptrace(PTRACE_GETEVENTMSG, parent, NULL, &child) &&
	    !thread_find(tracee, (pid_t)child) && !tgkill(tracee->pid, (pid_t)child, 0) &&
	    !ptrace(PTRACE_INTERRUPT, (pid_t)child, NULL, NULL))
		thread_add(tracee, (pid_t)child);
}

/* Takes in what wait() said of a stopped thread. If it is worth reporting, it joins the queue. */
static void thread_stopped(struct tracee *tracee, struct traced_thread *thread, int status)
{
	const int event = status >> 16;
	struct stop *stop = &thread->stop;

	thread->stopped = true;
	thread->job_stopped = event == PTRACE_EVENT_STOP && WSTOPSIG(status) != SIGTRAP;
	if (event == PTRACE_EVENT_CLONE)
		clone_note(tracee, thread->tid);
	if (event == PTRACE_EVENT_STOP || event == PTRACE_EVENT_CLONE)
		return;
	*stop = (struct stop){ .cause = STOP_EXEC, .tid = thread->tid };
	ptrace(PTRACE_GETREGS, thread->tid, NULL, &stop->registers);
	if (event == PTRACE_EVENT_EXIT && !exit_ends_process(tracee, stop)) {
		ptrace(PTRACE_DETACH, thread->tid, NULL, NULL);
		thread_forget(tracee, thread->tid);
		return;
	}
	if (event == PTRACE_EVENT_EXIT)
		stop->cause = STOP_ENDING;
	else if (event != PTRACE_EVENT_EXEC)
		stop->cause = signal_cause(thread, WSTOPSIG(status));
	g_queue_push_tail(&tracee->waiting, thread);
}

static void event_await(struct tracee *tracee)
{
	int status = 0;
	const pid_t tid = TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL));

	if (tid < 0 || (tid == tracee->pid && !WIFSTOPPED(status))) {
		threads_forget(tracee);
		tracee->stop = (struct stop){ STOP_ENDED, tracee->pid, .status = status };
	} else if (!WIFSTOPPED(status)) {
		thread_forget(tracee, tid);
	} else if (!thread_find(tracee, tid) && tgkill(tracee->pid, tid, 0)) {
		/* clone() makes processes too. */
		ptrace(PTRACE_DETACH, tid, NULL, NULL);
	} else {
		if (status >> 16 == PTRACE_EVENT_EXEC) {
			threads_forget(tracee);
			tracee->breakpoints = (struct breakpoints){ 0 };
		}
		thread_stopped(tracee, thread_find(tracee, tid) ?: thread_add(tracee, tid), status);
	}
}

/* A stop of the focus thread or of the whole process; with no focus, any stop. */
static const struct stop *stop_await(struct tracee *tracee, pid_t focus)
{
	while (tracee->stop.cause != STOP_ENDED) {
		const struct traced_thread *thread = g_queue_pop_head(&tracee->waiting);

		if (thread && (!focus || thread->tid == focus || thread->stop.cause == STOP_EXEC ||
			       thread->stop.cause == STOP_ENDING)) {
			tracee->stop = thread->stop;
			break;
		}
		if (thread)
			continue;
		if (focus && !thread_find(tracee, focus)) {
			tracee->stop = (struct stop){ .cause = STOP_THREAD_END, .tid = focus };
			break;
		}
		g_hash_table_foreach(tracee->threads, thread_resume, tracee);
		event_await(tracee);
	}
	return &tracee->stop;
}

const struct stop *tracee_run(struct tracee *tracee)
{
	return stop_await(tracee, 0);
}

const struct stop *tracee_poll(struct tracee *tracee)
{
	while (tracee->stop.cause != STOP_ENDED && !tracee->waiting.length) {
		siginfo_t next = { 0 };

		g_hash_table_foreach(tracee->threads, thread_resume, tracee);
		if (!waitid(P_ALL, 0, &next, WEXITED | WNOHANG | WNOWAIT | __WALL) && !next.si_pid)
			return NULL;
		event_await(tracee);
	}
	return tracee_run(tracee);
}

static const struct stop *thread_direct(struct tracee *tracee, bool stepping, uint64_t goal)
{
	const pid_t tid = tracee->stop.tid;
	struct traced_thread *thread = thread_find(tracee, tid);

	if (thread) {
		thread->stepping = stepping;
		thread->goal = goal;
	}
	stop_await(tracee, tid);
	thread = thread_find(tracee, tid);
	if (thread) {
		thread->stepping = false;
		thread->goal = 0;
	}
	return &tracee->stop;
}

const struct stop *tracee_step(struct tracee *tracee)
{
	return thread_direct(tracee, true, 0);
}

const struct stop *tracee_run_to(struct tracee *tracee, uint64_t address)
{
	do
		thread_direct(tracee, false, address);
	while (tracee->stop.cause == STOP_SIGNAL || tracee->stop.cause == STOP_SYSCALL);
	return &tracee->stop;
}

static int thread_is_running(void *tid G_GNUC_UNUSED, void *data, void *context G_GNUC_UNUSED)
{
	const struct traced_thread *thread = data;

	return !thread->stopped;
}

static void thread_interrupt(void *tid G_GNUC_UNUSED, void *data, void *context G_GNUC_UNUSED)
{
	const struct traced_thread *thread = data;

	if (!thread->stopped)
		ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL);
}

static int worker_is_running(void *tid, void *data, void *context)
{
	const struct tracee *tracee = context;

	return GPOINTER_TO_INT(tid) != tracee->pid && thread_is_running(tid, data, NULL);
}

/*
 * A main thread that is killed as it exits makes no last stop, and wait() reports its death only
 * after that of the others, which are being held. So it alone must be looked at in /proc.
 */
static bool main_event_is_coming(const struct tracee *tracee)
{
	const int tasks = open("/proc", O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct thread main_thread = { .tid = tracee->pid };
	siginfo_t event = { 0 };

	for (gulong nap = 1; !waitid(P_ALL, 0, &event, WEXITED | WNOHANG | WNOWAIT | __WALL) &&
			     !event.si_pid && thread_file_stat(tasks, &main_thread);
	     nap = MIN(2 * nap, NAP_MAX_MICROSECONDS))
		g_usleep(nap);
	close(tasks);
	return main_thread.state != 'Z';
}

static void stops_await(struct tracee *tracee)
{
	while (g_hash_table_find(tracee->threads, thread_is_running, NULL)) {
		if (g_hash_table_size(tracee->threads) == 1 ||
		    g_hash_table_find(tracee->threads, worker_is_running, tracee) ||
		    main_event_is_coming(tracee))
			event_await(tracee);
		else
			thread_forget(tracee, tracee->pid);
	}
}

void tracee_hold(struct tracee *tracee)
{
	g_hash_table_foreach(tracee->threads, thread_interrupt, NULL);
	stops_await(tracee);
}

bool tracee_set_breakpoints(struct tracee *tracee, const struct breakpoints *breakpoints,
			    GError **error)
{
	struct traced_thread *thread;

	if (!memcmp(&tracee->breakpoints, breakpoints, sizeof(*breakpoints)))
		return true;
	tracee->breakpoints = *breakpoints;
	tracee_hold(tracee);
	/* The others are armed as they resume. One is enough to learn whether it can be done. */
	thread = thread_find(tracee, tracee->stop.tid);
	return !thread || thread_arm(tracee, thread) || errno == ESRCH ||
	       fail_errno(error, "cannot set a hardware breakpoint");
}

static void thread_detach(void *tid G_GNUC_UNUSED, void *data, void *context)
{
	struct traced_thread *thread = data;

	thread_arm(context, thread);
	ptrace(PTRACE_DETACH, thread->tid, NULL, (long)thread->signal);
}

/* A thread can be interrupted between a breakpoint and its SIGTRAP, which would kill it later. */
static int thread_has_trap(void *tid G_GNUC_UNUSED, void *data, void *context G_GNUC_UNUSED)
{
	const struct traced_thread *thread = data;
	struct __ptrace_peeksiginfo_args next = { .nr = 1 };
	siginfo_t signal;

	for (; ptrace(PTRACE_PEEKSIGINFO, thread->tid, &next, &signal) == 1; next.off++)
		if (signal.si_signo == SIGTRAP && signal.si_code == TRAP_HWBKPT)
			return !thread->job_stopped;
	return false;
}

static void tracee_release(struct tracee *tracee)
{
	struct traced_thread *thread;

	tracee->breakpoints = (struct breakpoints){ 0 };
	tracee_hold(tracee);
	while ((thread = g_hash_table_find(tracee->threads, thread_has_trap, NULL))) {
		thread_resume(NULL, thread, tracee);
		stops_await(tracee);
	}
	g_hash_table_foreach(tracee->threads, thread_detach, tracee);
	threads_forget(tracee);
}

void tracee_finish(struct tracee *tracee)
{
	tracee_release(tracee);
	while (tracee_run(tracee)->cause != STOP_ENDED)
		continue;
}

uint64_t tracee_peek(const struct tracee *tracee, uint64_t address)
{
	const uint64_t word = (uint64_t)ptrace(PTRACE_PEEKDATA, tracee->stop.tid, address, NULL);

	return x86_word_size(&tracee->stop.registers) == 4 ? (uint32_t)word : word;
}

static struct launch *launch_diverted(char *const *argv, GError **error)
{
	const int saved = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	struct launch *launch;

	if (saved < 0) {
		fail_errno(error, "cannot write the output");
		return NULL;
	}
	dup2(STDERR_FILENO, STDOUT_FILENO);
	launch = launch_hold(argv, error);
	dup2(saved, STDOUT_FILENO);
	close(saved);
	return launch;
}

/* Takes over the launch, which is NULL if that failed. */
static struct tracee *tracee_seize(struct launch *held, GError **error)
{
	AUTO(launch) launch = held;
	AUTO(tracee) tracee = NULL;

	if (!launch)
		return NULL;
	if (ptrace(PTRACE_SEIZE, launch->pid, NULL, (long)TRACE_OPTIONS)) {
		fail(error, errno,
		     "cannot trace %s: %s (is vmview itself traced, or kernel.yama.ptrace_scope above 1?)",
		     launch->path, g_strerror(errno));
		return NULL;
	}
	/* Were it inherited as ignored, the kernel would throw the exit status away. */
	signal(SIGCHLD, SIG_DFL);
	tracee = g_new0(struct tracee, 1);
	tracee->pid = launch->pid;
	tracee->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	thread_add(tracee, tracee->pid);
	launch_release(launch);
	while (tracee_run(tracee)->cause != STOP_ENDED)
		if (tracee->stop.cause == STOP_EXEC)
			return g_steal_pointer(&tracee);
	if (launch_check(launch, error))
		fail(error, ECHILD, "%s was killed before it could start", launch->path);
	return NULL;
}

struct tracee *tracee_start(char *const *argv, bool stdout_to_stderr, GError **error)
{
	return tracee_seize(
		stdout_to_stderr ? launch_diverted(argv, error) : launch_hold(argv, error), error);
}

struct tracee *tracee_start_on(int terminal, char *const *argv, GError **error)
{
	return tracee_seize(launch_hold_on(terminal, argv, error), error);
}

void tracee_free(struct tracee *tracee)
{
	if (tracee->stop.cause != STOP_ENDED)
		kill(tracee->pid, SIGKILL);
	while (tracee_run(tracee)->cause != STOP_ENDED)
		continue;
	g_hash_table_unref(tracee->threads);
	g_free(tracee);
}
