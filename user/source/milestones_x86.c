// SPDX-License-Identifier: GPL-2.0
#include "source/milestones.h"

#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/ioctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/descriptors.h"
#include "model/x86_calls.h"

G_STATIC_ASSERT(PROBE_HOLD_SIGNAL == SIGURG);

struct milestones {
	struct probe_set *probes;
	pid_t pid;
	landmark_finder *find;
	void *context;
	pthread_t thread;
	bool running;
	sem_t seized;
	int next, exit, binding; /* breakpoints; the first moves on from milestone to milestone */
	uint64_t binding_address;
	enum probe_milestone_kind awaited;
	_Atomic bool marks_entry;
	char *_Atomic shortfall;
};

static bool give_up(struct milestones *milestones, const char *why)
{
	milestones->shortfall =
		g_strdup_printf("main is not marked, so its faults count under entry: %s.", why);
	return false;
}

static bool give_up_errno(struct milestones *milestones, const char *what)
{
	g_autofree char *why = g_strdup_printf("%s (%s)", what, g_strerror(errno));

	return give_up(milestones, why);
}

enum reach {
	REACH_THREAD,
	REACH_PROCESS,
	REACH_FAMILY
};

static int breakpoint_open(const struct probe_set *probes, pid_t tid, uint64_t address,
			   enum reach reach)
{
	struct perf_event_attr attributes = {
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = HW_BREAKPOINT_X,
		.bp_addr = address,
		.bp_len = sizeof(long),
		.sample_period = 1,
		.exclude_kernel = true,
		.remove_on_exec = true,
		.inherit = reach != REACH_THREAD,
		.inherit_thread = reach == REACH_PROCESS,
	};

	return probe_event_open(&attributes, tid, probes->milestone_program);
}

void bindings_watch(struct probe_set *probes, pid_t tid, uint64_t binding)
{
	const int breakpoint = binding ? breakpoint_open(probes, tid, binding, REACH_FAMILY) : -1;

	if (breakpoint < 0)
		return;
	if (descriptor_can_be_kept(breakpoint))
		g_array_append_val(probes->attachments, breakpoint);
	else
		close(breakpoint);
}

static void binding_arm(struct milestones *milestones, uint64_t address)
{
	if (address == milestones->binding_address)
		return;
	if (milestones->binding >= 0)
		close(milestones->binding);
	milestones->binding_address = address;
	milestones->binding = address ? breakpoint_open(milestones->probes, milestones->pid,
							address, REACH_FAMILY) :
					-1;
}

static bool arm(struct milestones *milestones, enum probe_milestone_kind kind, uint64_t address)
{
	int *breakpoint = kind == PROBE_AT_EXIT ? &milestones->exit : &milestones->next;
	uint64_t blocked = 0;

	ptrace(PTRACE_GETSIGMASK, milestones->pid, sizeof(blocked), &blocked);
	if (kind != PROBE_AT_EXIT && (blocked >> (PROBE_HOLD_SIGNAL - 1) & 1))
		return give_up(milestones, "the command blocks SIGURG, which would hold it there");
	if (*breakpoint >= 0)
		close(*breakpoint);
	milestones->probes->control->milestones[kind] = address;
	/* Any thread may call exit(). */
	*breakpoint = breakpoint_open(milestones->probes, milestones->pid, address,
				      kind == PROBE_AT_EXIT ? REACH_PROCESS : REACH_THREAD);
	if (kind == PROBE_AT_EXIT)
		return true;
	milestones->awaited = kind;
	if (kind == PROBE_AT_ENTRY && *breakpoint >= 0)
		milestones->marks_entry = true;
	return *breakpoint >= 0 || give_up_errno(milestones, "no hardware breakpoint can be set");
}

/* At a function's first instruction. The word was pushed just now, so its page is in RAM. */
static uint64_t first_argument(pid_t pid, const struct vmview_registers *regs)
{
	if (x86_word_size(regs) == sizeof(uint64_t))
		return regs->di;
	return (uint32_t)ptrace(PTRACE_PEEKDATA, pid, regs->sp + sizeof(uint32_t), NULL);
}

/* The libraries are loaded by now. */
static bool at_entry(struct milestones *milestones)
{
	const struct landmarks found = milestones->find(milestones->pid, true, milestones->context);

	binding_arm(milestones, found.binding);
	if (found.exit)
		arm(milestones, PROBE_AT_EXIT, found.exit);
	if (found.start_main)
		return arm(milestones, PROBE_AT_START_MAIN, found.start_main);
	if (found.main)
		return arm(milestones, PROBE_AT_MAIN, found.main);
	return give_up(milestones, "the program has no symbol for it or for __libc_start_main");
}

/* These return whether there is a milestone still to wait for. */
static bool at_exec(struct milestones *milestones, const struct vmview_registers *regs)
{
	const struct landmarks found =
		milestones->find(milestones->pid, false, milestones->context);

	/* execve has removed the old breakpoints, even where the address is the same again. */
	binding_arm(milestones, 0);
	binding_arm(milestones, found.binding);
	return regs->ip == found.entry ? at_entry(milestones) :
					 arm(milestones, PROBE_AT_ENTRY, found.entry);
}

static bool at_breakpoint(struct milestones *milestones, const struct vmview_registers *regs)
{
	/* The signal was blocked for a while, and the moment has passed. */
	if (regs->ip != milestones->probes->control->milestones[milestones->awaited])
		return false;
	if (milestones->awaited == PROBE_AT_ENTRY)
		return at_entry(milestones);
	return milestones->awaited == PROBE_AT_START_MAIN &&
	       arm(milestones, PROBE_AT_MAIN, first_argument(milestones->pid, regs));
}

static bool is_at_breakpoint(const struct milestones *milestones)
{
	siginfo_t signal;

	return !ptrace(PTRACE_GETSIGINFO, milestones->pid, NULL, &signal) &&
	       signal.si_code == SI_KERNEL && milestones->next >= 0;
}

/* Deals with a stop and resumes the process, unless it is time to let go. */
static bool stop_handle(struct milestones *milestones, int code)
{
	const int event = code >> 8, signal = code & 0xff;
	const pid_t pid = milestones->pid;
	struct vmview_registers regs = { 0 };
	bool more;

	ptrace(PTRACE_GETREGS, pid, NULL, &regs);
	if (event == PTRACE_EVENT_EXEC) {
		more = at_exec(milestones, &regs);
	} else if (!event && signal == PROBE_HOLD_SIGNAL && is_at_breakpoint(milestones)) {
		more = at_breakpoint(milestones, &regs);
	} else {
		if (event == PTRACE_EVENT_STOP && signal != SIGTRAP)
			ptrace(PTRACE_LISTEN, pid, NULL, NULL);
		else
			ptrace(PTRACE_CONT, pid, NULL, (long)(event ? 0 : signal));
		return true;
	}
	if (more)
		ptrace(PTRACE_CONT, pid, NULL, NULL);
	return more;
}

/* Leaves an exit for the launcher to collect. It is the only place where the thread is cancelled.
 */
static bool stop_await(pid_t pid, siginfo_t *stop)
{
	long result;

	pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
	result = TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)pid, stop, WSTOPPED | WEXITED | WNOWAIT));
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	return !result && stop->si_code == CLD_TRAPPED &&
	       !waitid(P_PID, (id_t)pid, &(siginfo_t){ 0 }, WSTOPPED | WNOHANG);
}

/* However this thread ends, the kernel then lets the process go. */
static void *escort(void *context)
{
	struct milestones *milestones = context;
	siginfo_t stop;
	bool seized;

	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
	seized = !ptrace(PTRACE_SEIZE, milestones->pid, NULL, (long)PTRACE_O_TRACEEXEC) ||
		 give_up_errno(milestones, "ptrace is not allowed");
	sem_post(&milestones->seized);
	while (seized && stop_await(milestones->pid, &stop) &&
	       stop_handle(milestones, stop.si_status))
		continue;
	if (milestones->next >= 0)
		close(milestones->next);
	milestones->next = -1;
	ptrace(PTRACE_DETACH, milestones->pid, NULL, NULL);
	return NULL;
}

struct milestones *milestones_start(struct probe_set *probes, pid_t pid, landmark_finder *find,
				    void *context)
{
	struct milestones *milestones = g_new(struct milestones, 1);

	*milestones = (struct milestones){ .probes = probes,
					   .pid = pid,
					   .find = find,
					   .context = context,
					   .next = -1,
					   .exit = -1,
					   .binding = -1 };
	sem_init(&milestones->seized, 0, 0);
	errno = pthread_create(&milestones->thread, NULL, escort, milestones);
	milestones->running = !errno || give_up_errno(milestones, "no thread can be started");
	if (milestones->running)
		TEMP_FAILURE_RETRY(sem_wait(&milestones->seized));
	return milestones;
}

bool milestones_mark_entry(const struct milestones *milestones)
{
	return milestones->marks_entry;
}

const char *milestones_shortfall(const struct milestones *milestones)
{
	return milestones->shortfall;
}

void milestones_free(struct milestones *milestones)
{
	if (milestones->running && pthread_tryjoin_np(milestones->thread, NULL)) {
		pthread_cancel(milestones->thread);
		pthread_join(milestones->thread, NULL);
	}
	if (milestones->next >= 0)
		close(milestones->next);
	if (milestones->exit >= 0)
		close(milestones->exit);
	binding_arm(milestones, 0);
	g_free(milestones->shortfall);
	g_free(milestones);
}
