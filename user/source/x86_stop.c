// SPDX-License-Identifier: GPL-2.0
/*
 * A tracee that never stops, as in uninterruptible sleep, cannot be detached. But the kernel
 * detaches it when its tracer exits, so the tracer is a thread that lives for one visit.
 */
#include "source/x86_stop.h"

#include <errno.h>
#include <linux/audit.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/syscall.h"
#include "model/x86_registers.h"
#include "source/thread_file.h"

/* The kernel's own code for "make the call again, unless a signal handler runs". */
#define ERESTARTNOHAND 514

#define PATIENCE_US (10 * (int64_t)G_USEC_PER_SEC)
#define NAP_MIN_US 20
#define NAP_MAX_US 5000

#define UNINTERRUPTIBLE "it is in uninterruptible sleep, where ptrace cannot stop it"

struct tracee {
	struct thread *thread;
	int status; /* of its stop, with the ptrace event above the signal; 0 until then */
};

struct stop {
	int tasks;
	GPtrArray *threads;
	thread_visitor *visit;
	void *context;
};

static bool read_registers(struct thread *thread, enum thread_capture capture)
{
	struct __ptrace_syscall_info call = { 0 };
	struct user_fpregs_struct floats;

	if (ptrace(PTRACE_GETREGS, thread->tid, NULL, &thread->registers))
		return false;
	if (!ptrace(PTRACE_GETFPREGS, thread->tid, NULL, &floats))
		thread->vectors = g_bytes_new(floats.xmm_space, sizeof(floats.xmm_space));
	ptrace(PTRACE_GET_SYSCALL_INFO, thread->tid, sizeof(call), &call);
	thread->flags = call.arch == AUDIT_ARCH_I386 ? VMVIEW_THREAD_32BIT_SYSCALL : 0;
	if (thread->registers.cs == X86_USER32_CS) {
		thread->flags = VMVIEW_THREAD_32BIT | VMVIEW_THREAD_32BIT_SYSCALL;
		thread->registers.sp = (uint32_t)thread->registers.sp;
	}
	thread->capture = capture;
	return true;
}

bool x86_stop_read_held(struct thread *thread)
{
	return read_registers(thread, CAPTURE_HELD);
}

static const char *refusal(int tasks, pid_t tid)
{
	g_autofree char *status = thread_file_read(tasks, tid, "status");

	if (!status)
		return "it has exited";
	if (!strstr(status, "\nTracerPid:\t0\n"))
		return "another debugger is tracing it";
	return geteuid() ? "ptrace is not permitted (run with sudo, or start it with --at)" :
			   "ptrace is not permitted";
}

static bool interrupt(int tasks, struct thread *thread)
{
	if (thread->state == 'D')
		thread->shortfall = UNINTERRUPTIBLE;
	else if (ptrace(PTRACE_SEIZE, thread->tid, NULL, NULL) ||
		 ptrace(PTRACE_INTERRUPT, thread->tid, NULL, NULL))
		thread->shortfall = refusal(tasks, thread->tid);
	return !thread->shortfall;
}

/* WNOWAIT leaves a signal with the thread, so that it is delivered even if vmview is killed. */
static const char *await_stop(int tasks, struct tracee *tracee, int64_t deadline)
{
	struct thread now = { .tid = tracee->thread->tid };

	for (unsigned int nap = NAP_MIN_US;; nap = MIN(2 * nap, NAP_MAX_US)) {
		siginfo_t info = { 0 };

		if (waitid(P_PID, (id_t)now.tid, &info,
			   WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) ||
		    (info.si_pid && info.si_code != CLD_TRAPPED))
			return "it has exited";
		if (info.si_pid) {
			tracee->status = info.si_status;
			return NULL;
		}
		if (nap == NAP_MAX_US && !thread_file_stat(tasks, &now))
			return "it has exited";
		if (now.state == 'D')
			return UNINTERRUPTIBLE;
		if (g_get_monotonic_time() > deadline)
			return "it did not stop in time";
		g_usleep(nap);
	}
}

/*
 * Any stop makes epoll_wait, sigtimedwait and a few more fail with EINTR. Unless a real signal
 * is the cause, the program must not see that. Only close has done its work by then.
 */
static void undo_interruption(const struct thread *thread)
{
	const unsigned int word_size = x86_syscall_word_size(thread);

	if (word_size && (int32_t)thread->registers.ax == -EINTR &&
	    !g_str_equal(syscall_name(word_size, thread->registers.orig_ax), "close"))
		ptrace(PTRACE_POKEUSER, thread->tid, offsetof(struct user, regs.rax),
		       (long)-ERESTARTNOHAND);
}

static void read_stopped(const struct tracee *tracee)
{
	const bool by_us = tracee->status == (PTRACE_EVENT_STOP << 8 | SIGTRAP);

	if (!read_registers(tracee->thread, CAPTURE_STOPPED))
		tracee->thread->shortfall = "it has exited";
	else if (by_us)
		undo_interruption(tracee->thread);
}

static void release(const struct tracee *tracee)
{
	const long signal = tracee->status >> 8 ? 0 : tracee->status;

	ptrace(PTRACE_DETACH, tracee->thread->tid, NULL, signal);
}

static void visit_all(const struct stop *stop)
{
	for (unsigned int i = 0; i < stop->threads->len; i++) {
		struct thread *thread = g_ptr_array_index(stop->threads, i);

		if (thread->capture != CAPTURE_NONE)
			stop->visit(thread, stop->context);
	}
}

/* All stop before any goes on: busy threads would otherwise keep the rest off the CPUs. */
static void *trace(void *argument)
{
	const struct stop *stop = argument;
	g_autoptr(GArray) tracees = g_array_new(false, false, sizeof(struct tracee));
	int64_t deadline;

	for (unsigned int i = 0; i < stop->threads->len; i++) {
		struct thread *thread = g_ptr_array_index(stop->threads, i);

		if (thread->capture != CAPTURE_HELD && interrupt(stop->tasks, thread))
			g_array_append_vals(tracees, &(struct tracee){ thread, 0 }, 1);
	}
	deadline = g_get_monotonic_time() + PATIENCE_US;
	array_for_each(struct tracee, tracee, tracees) {
		tracee->thread->shortfall = await_stop(stop->tasks, tracee, deadline);
		if (tracee->status)
			read_stopped(tracee);
	}
	visit_all(stop);
	array_for_each(const struct tracee, tracee, tracees)
		if (tracee->status)
			release(tracee);
	return NULL;
}

void x86_stop_visit(int tasks, GPtrArray *threads, thread_visitor *visit, void *context)
{
	struct stop stop = { tasks, threads, visit, context };
	sigset_t all, before;
	bool all_held = true;

	for (unsigned int i = 0; i < threads->len; i++) {
		struct thread *thread = g_ptr_array_index(threads, i);

		all_held &= thread->state == 't' && x86_stop_read_held(thread);
	}
	if (all_held) {
		visit_all(&stop);
		return;
	}
	/* Ctrl-Z must not suspend vmview while the target waits for it. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	g_thread_join(g_thread_new("tracer", trace, &stop));
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
