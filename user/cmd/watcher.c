// SPDX-License-Identifier: GPL-2.0
#include "cmd/watcher.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cmd/naming.h"
#include "cmd/roster.h"
#include "cmd/tracing.h"
#include "model/syscall.h"
#include "model/x86_calls.h"
#include "source/launch.h"

/* Between updates. */
#define BUSY_MS 100
#define IDLE_MS 250
#define FEEDING_NS 50000000

#define ADOPTED_MAX 16

struct watcher {
	struct roster roster;
	struct subject *subject;
	struct tracing *tracing;
	enum tracing_supply supply;
	sigset_t unblocked; /* the mask that vmview began with */
	int signals;
};

/* The first process, and as many of its newest children as are quick to take on. */
static bool tracing_start(struct watcher *watcher, unsigned int most, GError **error)
{
	const unsigned int count = MIN(watcher->roster.watch.family->len, most);
	pid_t pids[ADOPTED_MAX] = { roster_at(&watcher->roster, 0)->watched.pid };

	for (unsigned int i = 1; i < count; i++)
		pids[i] = roster_at(&watcher->roster, watcher->roster.watch.family->len - i)
				  ->watched.pid;
	watcher->tracing =
		tracing_open(&(struct tracing_request){ .pids = pids,
							.pid_count = count,
							.source = watcher->subject->options.source,
							.lines = LINES_NEAR },
			     error);
	for (unsigned int i = 0; watcher->tracing && i < count; i++)
		roster_find(&watcher->roster, pids[i])->watched.traced = true;
	return watcher->tracing;
}

static bool live_start(struct watcher *watcher, bool polls, GError **error)
{
	const struct process *process = &watcher->subject->target->process;
	g_autoptr(GError) refusal = NULL;

	roster_add(&watcher->roster, process->pid, 0);
	roster_adopt_children(&watcher->roster, process);
	/* A child that ends just now must not cost its parent the probes. */
	if (!polls &&
	    (watcher->roster.watch.family->len == 1 || !tracing_start(watcher, ADOPTED_MAX, NULL)))
		tracing_start(watcher, 1, &refusal);
	if (!watcher->tracing)
		watcher->roster.watch.why_polling =
			g_strdup(refusal ? refusal->message : "leave out --poll");
	return roster_look_first(&watcher->roster, error);
}

static bool snapshot_start(struct watcher *watcher, GError **error)
{
	struct member *only =
		roster_add(&watcher->roster, watcher->subject->target->process.pid, 0);

	only->watched.space = naming_load(watcher->subject->target, VMVIEW_QUERY_FRAMES, error);
	only->watched.changed_at = watcher->roster.watch.now;
	return !*error &&
	       (only->watched.space->regions->len || fail(error, ENOENT, "the snapshot is empty"));
}

struct watcher *watcher_new(struct subject *subject, const struct watcher_request *request,
			    GError **error)
{
	struct watcher *watcher = g_new(struct watcher, 1);
	sigset_t signals = request->signals, unblocked;

	/* Before the tracer's thread starts, or they would go there. */
	sigaddset(&signals, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &signals, &unblocked);
	*watcher = (struct watcher){
		.subject = subject,
		.unblocked = unblocked,
		.signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
	};
	roster_init(&watcher->roster, subject->options.source, request->sees_all);
	watcher->roster.watch.pace = request->holds ? PACE_HELD : PACE_RUNNING;
	watcher->roster.watch.has_command = subject->tracee;
	if (subject->tracee) {
		subject->tracee->stop_at_syscalls = false;
		tracee_set_breakpoints(subject->tracee, &(struct breakpoints){ 0 }, NULL);
	}
	if (!(subject->snapshot ? snapshot_start(watcher, error) :
				  live_start(watcher, request->polls, error))) {
		watcher_free(watcher);
		return NULL;
	}
	watcher->roster.watch.focus = &roster_at(&watcher->roster, 0)->watched;
	return watcher;
}

void watcher_free(struct watcher *watcher)
{
	g_clear_pointer(&watcher->tracing, tracing_free);
	roster_clear(&watcher->roster);
	close(watcher->signals);
	g_free(watcher);
}

const struct watch *watcher_watch(const struct watcher *watcher)
{
	return &watcher->roster.watch;
}

struct target *watcher_target(const struct watched *watched)
{
	return ((const struct member *)watched)->target;
}

static void command_hold(struct watcher *watcher, const char *after)
{
	tracee_hold(watcher->subject->tracee);
	watcher->subject->tracee->stop_at_syscalls = false;
	watcher->roster.watch.pace = PACE_HELD;
	watcher->roster.watch.held_after = after;
	roster_at(&watcher->roster, 0)->look = (struct chore){ .urgent = true };
}

static void stop_take(struct watcher *watcher, const struct stop *stop)
{
	const struct vmview_registers *registers = &stop->registers;
	struct member *command = roster_at(&watcher->roster, 0);
	struct watch *watch = &watcher->roster.watch;

	if (stop->cause == STOP_SYSCALL && watch->pace == PACE_STEPPING &&
	    x86_syscall_has_returned(registers)) {
		command_hold(watcher, syscall_name(x86_word_size(registers),
						   (uint64_t)x86_syscall_number(registers)));
	} else if (stop->cause == STOP_ENDING && !command->watched.seen_exiting) {
		/* The only chance to see a program that is over in a millisecond. */
		watch->now++;
		member_take_pulse(&watcher->roster, command);
		command->watched.seen_exiting = member_look(&watcher->roster, command, NULL);
		roster_survey(&watcher->roster);
	} else if (stop->cause == STOP_ENDED) {
		command->watched.status = stop->status;
		member_end(&watcher->roster, command);
		command->watched.changed_at = ++watch->now;
		watch->has_command = false;
		watch->pace = PACE_RUNNING;
	}
}

static uint64_t update_due_ms(const struct watcher *watcher)
{
	const struct watch *watch = &watcher->roster.watch;
	const bool busy = watch->pace == PACE_RUNNING &&
			  watch->now < watch->focus->changed_at + WATCH_LIT_TICKS;

	return watcher->roster.updated_ms + (watcher->supply == TRACING_BEHIND ? 0 :
					     busy			       ? BUSY_MS :
										 IDLE_MS);
}

int watcher_wait(struct watcher *watcher, int fd)
{
	struct pollfd news[] = { { watcher->signals, POLLIN, 0 }, { fd, POLLIN, 0 } };
	const struct watch *watch = &watcher->roster.watch;
	const uint64_t due = update_due_ms(watcher);
	uint64_t now;

	do {
		const struct stop *stop = watch->has_command && watch->pace != PACE_HELD ?
						  tracee_poll(watcher->subject->tracee) :
						  NULL;
		struct signalfd_siginfo signal;

		if (stop)
			stop_take(watcher, stop);
		now = roster_ms(&watcher->roster);
		poll(news, G_N_ELEMENTS(news), stop || now > due ? 0 : (int)(due - now));
		if (news[0].revents && read(watcher->signals, &signal, sizeof(signal)) > 0 &&
		    signal.ssi_signo != SIGCHLD)
			return (int)signal.ssi_signo;
		if (news[1].revents)
			return news[1].revents == POLLIN ? 0 : SIGHUP;
	} while (roster_ms(&watcher->roster) < due);
	return 0;
}

void watcher_succumb(int number)
{
	sigset_t only;

	sigemptyset(&only);
	sigaddset(&only, number);
	signal(number, SIG_DFL);
	raise(number);
	pthread_sigmask(SIG_UNBLOCK, &only, NULL);
	pthread_sigmask(SIG_BLOCK, &only, NULL);
}

bool watcher_update(struct watcher *watcher)
{
	struct watch *watch = &watcher->roster.watch;
	const uint64_t now = roster_ms(&watcher->roster);
	bool has_news;

	if (watch->pace == PACE_RUNNING)
		watch->now += MAX((now - watcher->roster.updated_ms) / WATCH_TICK_MS, 1);
	if (watcher->tracing && watcher->supply != TRACING_OVER) {
		watcher->supply = tracing_feed(watcher->tracing, &watcher->roster.sink, FEEDING_NS);
		watch->dropped = tracing_dropped(watcher->tracing);
	}
	if (!watcher->subject->snapshot)
		roster_update(&watcher->roster);
	watcher->roster.updated_ms = now;
	has_news = watcher->roster.has_picture_news;
	watcher->roster.has_picture_news = false;
	return has_news;
}

bool watcher_is_over(const struct watcher *watcher)
{
	return watch_is_over(&watcher->roster.watch) &&
	       (!watcher->tracing || watcher->supply == TRACING_OVER);
}

void watcher_toggle_pause(struct watcher *watcher)
{
	struct watch *watch = &watcher->roster.watch;
	const bool goes_on = watch->pace == PACE_HELD || watch->pace == PACE_PAUSED;

	if (watch->has_command && !goes_on) {
		command_hold(watcher, NULL);
		return;
	}
	watch->pace = goes_on ? PACE_RUNNING : PACE_PAUSED;
	for (unsigned int i = 0; i < watch->family->len; i++) {
		struct watched *watched = &roster_at(&watcher->roster, i)->watched;

		g_clear_pointer(&watched->paused, history_free);
		if (!goes_on)
			watched->paused = history_copy(&watched->history);
	}
}

void watcher_step(struct watcher *watcher)
{
	if (!watcher->roster.watch.has_command)
		return;
	/* A thread takes the request when it is next resumed. */
	tracee_hold(watcher->subject->tracee);
	watcher->subject->tracee->stop_at_syscalls = true;
	watcher->roster.watch.pace = PACE_STEPPING;
	/* So that only this step's faults are lit. */
	watcher->roster.watch.now += WATCH_LIT_TICKS;
}

bool watcher_focus_next(struct watcher *watcher)
{
	return roster_focus_next(&watcher->roster);
}

int watcher_end(struct watcher *watcher)
{
	struct tracee *tracee = watcher->subject->tracee;

	g_clear_pointer(&watcher->tracing, tracing_free);
	if (!tracee)
		return EXIT_SUCCESS;
	if (watcher->subject->destination.finish) {
		pthread_sigmask(SIG_SETMASK, &watcher->unblocked, NULL);
		tracee_finish(tracee);
	} else {
		roster_kill_group(&watcher->roster, tracee->pid);
	}
	return tracee->stop.cause == STOP_ENDED ? launch_exit_code(tracee->stop.status) :
						  EXIT_SUCCESS;
}
