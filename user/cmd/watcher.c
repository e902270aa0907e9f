// SPDX-License-Identifier: GPL-2.0
#include "cmd/watcher.h"

#include <errno.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "cmd/naming.h"
#include "cmd/tracing.h"
#include "model/sharing.h"
#include "model/syscall.h"
#include "model/x86_calls.h"
#include "source/launch.h"
#include "source/process.h"

/* Between updates. */
#define BUSY_MS 100
#define IDLE_MS 250
#define FEEDING_NS 50000000

/* A job waits this many times the CPU time that it took: when there is news, and when there is not.
 */
#define URGENT_FACTOR 5
#define ROUTINE_FACTOR 500
#define ROUTINE_MS 2000

/* Above this RSS a picture leaves out most frames, which can take a run for each page. */
#define FRAMES_RSS_MAX (256 * MIB)
#define ADOPTED_MAX 16
#define ENDED_KEPT_MAX 8

struct chore {
	uint64_t done_ms, cost_us;
	bool urgent;
};

struct member {
	struct watched watched;
	struct target *target;
	struct pulse pulse; /* `born` is 0 until it has been taken */
	uint64_t faults_before;
	bool has_frames;
	struct chore look;
};

struct watcher {
	struct sink sink;
	struct watch watch;
	struct subject *subject;
	bool sees_all;
	GHashTable *members; /* the latest with each pid */
	GHashTable *strangers; /* children from before the watch that run another program */
	struct tracing *tracing;
	struct chore survey;
	sigset_t unblocked; /* the mask that vmview began with */
	int signals;
	int64_t start_us;
	uint64_t updated_ms;
	enum tracing_supply supply;
	bool has_picture_news;
};

static uint64_t watcher_ms(const struct watcher *watcher)
{
	return (uint64_t)(g_get_monotonic_time() - watcher->start_us) / 1000;
}

static uint64_t cpu_us(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (uint64_t)used.tv_sec * G_USEC_PER_SEC + (uint64_t)used.tv_nsec / 1000;
}

static bool chore_is_due(const struct watcher *watcher, const struct chore *chore)
{
	const uint64_t rest_ms = chore->urgent ?
					 chore->cost_us * URGENT_FACTOR / 1000 :
					 MAX(chore->cost_us * ROUTINE_FACTOR / 1000, ROUTINE_MS);

	return watcher_ms(watcher) >= chore->done_ms + rest_ms;
}

static struct chore chore_done(const struct watcher *watcher, uint64_t cpu_before)
{
	return (struct chore){ watcher_ms(watcher), cpu_us() - cpu_before, false };
}

static struct member *member_at(const struct watcher *watcher, unsigned int index)
{
	return g_ptr_array_index(watcher->watch.family, index);
}

static struct member *member_find(const struct watcher *watcher, pid_t pid)
{
	return g_hash_table_lookup(watcher->members, GINT_TO_POINTER(pid));
}

static struct member *member_add(struct watcher *watcher, pid_t pid, pid_t parent)
{
	struct member *member = g_new(struct member, 1);

	*member = (struct member){ { pid, parent, .status = -1 }, .look.urgent = true };
	history_init(&member->watched.history);
	member->watched.history.ms = watcher->updated_ms;
	g_ptr_array_add(watcher->watch.family, member);
	g_hash_table_insert(watcher->members, GINT_TO_POINTER(pid), member);
	return member;
}

static void member_free(void *data)
{
	struct member *member = data;

	g_clear_pointer(&member->target, target_free);
	g_clear_pointer(&member->watched.space, space_free);
	g_clear_pointer(&member->watched.paused, history_free);
	lights_free(member->watched.history.lights);
	g_free(member->watched.failure);
	g_free(member);
}

static void member_end(const struct watcher *watcher, struct member *member)
{
	if (!member->watched.ended_at)
		member->watched.ended_at = member->watched.changed_at = watcher->watch.now;
	g_clear_pointer(&member->target, target_free);
	g_clear_pointer(&member->watched.failure, g_free);
}

static void member_take_pulse(struct watcher *watcher, struct member *member)
{
	struct watched *watched = &member->watched;
	const uint64_t faults = watched->history.faults;
	struct pulse pulse = member->pulse;

	if (!watched->ended_at) {
		const bool same = process_pulse(watched->pid, &pulse) &&
				  pulse.born == (member->pulse.born ?: pulse.born);

		if (same && memcmp(&pulse, &member->pulse, sizeof(pulse)) != 0) {
			member->pulse = pulse;
			member->look.urgent = watcher->survey.urgent = true;
		}
		if (!same || (pulse.is_zombie && pulse.threads <= 1))
			member_end(watcher, member);
	}
	history_count(&watched->history, member->pulse.faults - member->faults_before,
		      watcher_ms(watcher));
	if (watched->history.faults != faults)
		watched->changed_at = watcher->watch.now;
}

/* One that is older than the watch has faults that are none of its business. */
static struct member *member_adopt(struct watcher *watcher, pid_t pid, pid_t parent)
{
	struct member *member = member_add(watcher, pid, parent);

	if (process_pulse(pid, &member->pulse))
		member->faults_before = member->pulse.faults;
	return member;
}

/* The target is opened afresh, since an execve or its thread's exit ends the old one. */
static bool member_look(struct watcher *watcher, struct member *member, GError **error)
{
	struct watched *watched = &member->watched;
	const uint64_t cpu_before = cpu_us();
	const bool frames = member->pulse.resident * PAGE_BYTES <= FRAMES_RSS_MAX;
	g_autoptr(GError) failure = NULL;
	AUTO(target) target = target_open(watched->pid, watcher->subject->options.source, &failure);
	AUTO(space)
	space = target ? naming_load(target, frames ? VMVIEW_QUERY_FRAMES : VMVIEW_QUERY_RUNS,
				     &failure) :
			 NULL;

	member->look = chore_done(watcher, cpu_before);
	if (!space || failure || !space->regions->len) {
		/* It is between two programs or on its way out, and the pulse will tell which. */
		member->look.urgent = !failure || failure->code == ESTALE ||
				      failure->code == ESRCH || failure->code == EOWNERDEAD;
		if (!failure)
			process_fail(&target->process, ESTALE, &failure);
		if (!member->look.urgent && !watched->failure) {
			watched->failure = g_strdup(failure->message);
			watched->changed_at = watcher->watch.now;
		}
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	watched_take_picture(watched, g_steal_pointer(&space), frames && member->has_frames,
			     watcher->watch.now);
	g_clear_pointer(&watched->failure, g_free);
	g_clear_pointer(&member->target, target_free);
	member->target = g_steal_pointer(&target);
	member->has_frames = frames;
	member->look = chore_done(watcher, cpu_before);
	watcher->has_picture_news = true;
	return true;
}

static void member_update(struct watcher *watcher, struct member *member)
{
	member_take_pulse(watcher, member);
	if (!member->watched.ended_at && watcher->watch.pace != PACE_PAUSED &&
	    chore_is_due(watcher, &member->look))
		member_look(watcher, member, NULL);
}

static void fork_take(struct watcher *watcher, const struct event *event)
{
	struct member *child = member_find(watcher, event->fork.pid);

	if (event->fork.pid == event->pid)
		return;
	/* A survey may have come across it first. */
	if (!child || child->watched.traced)
		child = member_add(watcher, event->fork.pid, event->pid);
	child->watched.traced = watcher->survey.urgent = true;
}

static void event_take(struct sink *sink, const struct event *event)
{
	struct watcher *watcher = (struct watcher *)sink;
	struct member *member = member_find(watcher, event->pid);

	if (event->type == EVENT_FORK)
		fork_take(watcher, event);
	if (!member)
		return;
	if (event->type == EVENT_FAULT) {
		watched_take_fault(&member->watched, &event->fault, watcher->watch.now);
	} else if (event->type == EVENT_MAP) {
		member->look.urgent = true;
	} else if (event->type == EVENT_EXEC) {
		lights_free(member->watched.history.lights);
		member->watched.history.lights = lights_new();
	} else if (event->type == EVENT_EXIT) {
		/* The last thread to go has the process's. */
		member->watched.status = (int)event->exit.status;
		watcher->survey.urgent = true;
	}
}

/* Most of a build's thousands of processes end unseen, and leave nothing worth keeping. */
static void family_thin(struct watcher *watcher)
{
	unsigned int kept = 0;

	for (unsigned int i = watcher->watch.family->len; --i;) {
		const struct watched *watched = &member_at(watcher, i)->watched;

		if (!watched->ended_at || watched == watcher->watch.focus ||
		    (watched->space && ++kept <= ENDED_KEPT_MAX))
			continue;
		if (member_find(watcher, watched->pid) == member_at(watcher, i))
			g_hash_table_remove(watcher->members, GINT_TO_POINTER(watched->pid));
		g_ptr_array_remove_index(watcher->watch.family, i);
	}
}

static void family_survey(struct watcher *watcher)
{
	const uint64_t cpu_before = cpu_us();

	for (unsigned int i = 0; i < watcher->watch.family->len; i++) {
		const struct watched *parent = &member_at(watcher, i)->watched;
		g_autoptr(GArray) children = NULL;

		member_take_pulse(watcher, member_at(watcher, i));
		if (parent->ended_at)
			continue;
		children = process_children(parent->pid);
		array_for_each(const pid_t, child, children)
			if (!member_find(watcher, *child) && *child != getpid() &&
			    !g_hash_table_contains(watcher->strangers, GINT_TO_POINTER(*child)))
				member_add(watcher, *child, parent->pid);
	}
	family_thin(watcher);
	watcher->survey = chore_done(watcher, cpu_before);
}

static void children_adopt(struct watcher *watcher)
{
	const struct process *parent = &watcher->subject->target->process;
	g_autoptr(GArray) children = process_children(parent->pid);

	array_for_each(const pid_t, child, children) {
		struct process process;
		pid_t tid;
		const int proc = process_open(*child, &process, &tid, NULL);

		if (proc >= 0 && process_same_layout(parent, &process))
			member_adopt(watcher, *child, parent->pid);
		else
			g_hash_table_add(watcher->strangers, GINT_TO_POINTER(*child));
		if (proc >= 0)
			close(proc);
	}
}

/* The first process, and as many of its newest children as are quick to take on. */
static bool tracing_start(struct watcher *watcher, unsigned int most, GError **error)
{
	const unsigned int count = MIN(watcher->watch.family->len, most);
	pid_t pids[ADOPTED_MAX] = { member_at(watcher, 0)->watched.pid };

	for (unsigned int i = 1; i < count; i++)
		pids[i] = member_at(watcher, watcher->watch.family->len - i)->watched.pid;
	watcher->tracing =
		tracing_open(&(struct tracing_request){ .pids = pids,
							.pid_count = count,
							.source = watcher->subject->options.source,
							.lines = LINES_NEAR },
			     error);
	for (unsigned int i = 0; watcher->tracing && i < count; i++)
		member_find(watcher, pids[i])->watched.traced = true;
	return watcher->tracing;
}

static bool live_start(struct watcher *watcher, bool polls, GError **error)
{
	struct member *first = member_add(watcher, watcher->subject->target->process.pid, 0);
	g_autoptr(GError) refusal = NULL;

	children_adopt(watcher);
	/* A child that ends just now must not cost its parent the probes. */
	if (!polls &&
	    (watcher->watch.family->len == 1 || !tracing_start(watcher, ADOPTED_MAX, NULL)))
		tracing_start(watcher, 1, &refusal);
	if (!watcher->tracing)
		watcher->watch.why_polling =
			g_strdup(refusal ? refusal->message : "leave out --poll");
	if (process_pulse(first->watched.pid, &first->pulse))
		first->faults_before = first->pulse.faults;
	if (!member_look(watcher, first, error))
		return false;
	/* The first look reads ELF files, and says little of what the next will cost. */
	first->look.cost_us /= URGENT_FACTOR;
	return true;
}

static bool snapshot_start(struct watcher *watcher, GError **error)
{
	struct member *only = member_add(watcher, watcher->subject->target->process.pid, 0);

	only->watched.space = naming_load(watcher->subject->target, VMVIEW_QUERY_FRAMES, error);
	only->watched.changed_at = watcher->watch.now;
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
		.sink.take = event_take,
		.watch = { g_ptr_array_new_with_free_func(member_free), .now = 1,
			   .pace = request->holds ? PACE_HELD : PACE_RUNNING,
			   .has_command = subject->tracee },
		.subject = subject,
		.sees_all = request->sees_all,
		.members = g_hash_table_new(NULL, NULL),
		.strangers = g_hash_table_new(NULL, NULL),
		.unblocked = unblocked,
		.signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK),
		.start_us = g_get_monotonic_time(),
	};
	if (subject->tracee) {
		subject->tracee->stop_at_syscalls = false;
		tracee_set_breakpoints(subject->tracee, &(struct breakpoints){ 0 }, NULL);
	}
	if (!(subject->snapshot ? snapshot_start(watcher, error) :
				  live_start(watcher, request->polls, error))) {
		watcher_free(watcher);
		return NULL;
	}
	watcher->watch.focus = &member_at(watcher, 0)->watched;
	/* Loading the probes takes time in which no fault was counted. */
	watcher->start_us = g_get_monotonic_time();
	member_at(watcher, 0)->look.done_ms = 0;
	return watcher;
}

void watcher_free(struct watcher *watcher)
{
	g_clear_pointer(&watcher->tracing, tracing_free);
	g_ptr_array_unref(watcher->watch.family);
	g_hash_table_unref(watcher->members);
	g_hash_table_unref(watcher->strangers);
	g_free(watcher->watch.why_polling);
	close(watcher->signals);
	g_free(watcher);
}

const struct watch *watcher_watch(const struct watcher *watcher)
{
	return &watcher->watch;
}

struct target *watcher_target(const struct watched *watched)
{
	return ((const struct member *)watched)->target;
}

static void command_hold(struct watcher *watcher, const char *after)
{
	tracee_hold(watcher->subject->tracee);
	watcher->subject->tracee->stop_at_syscalls = false;
	watcher->watch.pace = PACE_HELD;
	watcher->watch.held_after = after;
	member_at(watcher, 0)->look = (struct chore){ .urgent = true };
}

static void stop_take(struct watcher *watcher, const struct stop *stop)
{
	const struct vmview_registers *registers = &stop->registers;
	struct member *command = member_at(watcher, 0);
	struct watch *watch = &watcher->watch;

	if (stop->cause == STOP_SYSCALL && watch->pace == PACE_STEPPING &&
	    x86_syscall_has_returned(registers)) {
		command_hold(watcher, syscall_name(x86_word_size(registers),
						   (uint64_t)x86_syscall_number(registers)));
	} else if (stop->cause == STOP_ENDING && !command->watched.seen_exiting) {
		/* The only chance to see a program that is over in a millisecond. */
		watch->now++;
		member_take_pulse(watcher, command);
		command->watched.seen_exiting = member_look(watcher, command, NULL);
		family_survey(watcher);
	} else if (stop->cause == STOP_ENDED) {
		command->watched.status = stop->status;
		member_end(watcher, command);
		command->watched.changed_at = ++watch->now;
		watch->has_command = false;
		watch->pace = PACE_RUNNING;
	}
}

static uint64_t update_due_ms(const struct watcher *watcher)
{
	const struct watch *watch = &watcher->watch;
	const bool busy = watch->pace == PACE_RUNNING &&
			  watch->now < watch->focus->changed_at + WATCH_LIT_TICKS;

	return watcher->updated_ms + (watcher->supply == TRACING_BEHIND ? 0 :
				      busy				? BUSY_MS :
									  IDLE_MS);
}

int watcher_wait(struct watcher *watcher, int fd)
{
	struct pollfd news[] = { { watcher->signals, POLLIN, 0 }, { fd, POLLIN, 0 } };
	const struct watch *watch = &watcher->watch;
	const uint64_t due = update_due_ms(watcher);
	uint64_t now;

	do {
		const struct stop *stop = watch->has_command && watch->pace != PACE_HELD ?
						  tracee_poll(watcher->subject->tracee) :
						  NULL;
		struct signalfd_siginfo signal;

		if (stop)
			stop_take(watcher, stop);
		now = watcher_ms(watcher);
		poll(news, G_N_ELEMENTS(news), stop || now > due ? 0 : (int)(due - now));
		if (news[0].revents && read(watcher->signals, &signal, sizeof(signal)) > 0 &&
		    signal.ssi_signo != SIGCHLD)
			return (int)signal.ssi_signo;
		if (news[1].revents)
			return news[1].revents == POLLIN ? 0 : SIGHUP;
	} while (watcher_ms(watcher) < due);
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

static void pictures_update(struct watcher *watcher)
{
	struct watch *watch = &watcher->watch;
	struct watched *partner, *tried = NULL;

	member_update(watcher, (struct member *)watch->focus);
	if (chore_is_due(watcher, &watcher->survey))
		family_survey(watcher);
	for (unsigned int i = 0; watcher->sees_all && i < watch->family->len; i++)
		member_update(watcher, member_at(watcher, i));
	/* A look can show that a child has gone on to another program. */
	while ((partner = watch_partner(watch)) && partner != tried)
		member_update(watcher, (struct member *)(tried = partner));
}

bool watcher_update(struct watcher *watcher)
{
	struct watch *watch = &watcher->watch;
	const uint64_t now = watcher_ms(watcher);
	bool has_news;

	if (watch->pace == PACE_RUNNING)
		watch->now += MAX((now - watcher->updated_ms) / WATCH_TICK_MS, 1);
	if (watcher->tracing && watcher->supply != TRACING_OVER) {
		watcher->supply = tracing_feed(watcher->tracing, &watcher->sink, FEEDING_NS);
		watch->dropped = tracing_dropped(watcher->tracing);
	}
	if (!watcher->subject->snapshot)
		pictures_update(watcher);
	watcher->updated_ms = now;
	has_news = watcher->has_picture_news;
	watcher->has_picture_news = false;
	return has_news;
}

bool watcher_is_over(const struct watcher *watcher)
{
	return watch_is_over(&watcher->watch) &&
	       (!watcher->tracing || watcher->supply == TRACING_OVER);
}

void watcher_toggle_pause(struct watcher *watcher)
{
	struct watch *watch = &watcher->watch;
	const bool goes_on = watch->pace == PACE_HELD || watch->pace == PACE_PAUSED;

	if (watch->has_command && !goes_on) {
		command_hold(watcher, NULL);
		return;
	}
	watch->pace = goes_on ? PACE_RUNNING : PACE_PAUSED;
	for (unsigned int i = 0; i < watch->family->len; i++) {
		struct watched *watched = &member_at(watcher, i)->watched;

		g_clear_pointer(&watched->paused, history_free);
		if (!goes_on)
			watched->paused = history_copy(&watched->history);
	}
}

void watcher_step(struct watcher *watcher)
{
	if (!watcher->watch.has_command)
		return;
	/* A thread takes the request when it is next resumed. */
	tracee_hold(watcher->subject->tracee);
	watcher->subject->tracee->stop_at_syscalls = true;
	watcher->watch.pace = PACE_STEPPING;
	/* So that only this step's faults are lit. */
	watcher->watch.now += WATCH_LIT_TICKS;
}

bool watcher_focus_next(struct watcher *watcher)
{
	struct watch *watch = &watcher->watch;
	unsigned int index = 0;

	g_ptr_array_find(watch->family, watch->focus, &index);
	for (unsigned int i = 1; i < watch->family->len; i++) {
		struct member *next =
			member_at(watcher, (index + watch->family->len - i) % watch->family->len);

		member_update(watcher, next);
		if (next->watched.space) {
			watch->focus = &next->watched;
			return true;
		}
	}
	return false;
}

/* The number is the group's only for as long as it has a member. */
static void group_kill(struct watcher *watcher, pid_t group)
{
	family_survey(watcher);
	for (unsigned int i = 0; i < watcher->watch.family->len; i++) {
		const struct watched *watched = &member_at(watcher, i)->watched;

		if (!watched->ended_at && getpgid(watched->pid) == group) {
			kill(-group, SIGKILL);
			return;
		}
	}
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
		group_kill(watcher, tracee->pid);
	}
	return tracee->stop.cause == STOP_ENDED ? launch_exit_code(tracee->stop.status) :
						  EXIT_SUCCESS;
}
