// SPDX-License-Identifier: GPL-2.0
#include "cmd/tracing.h"

#include <errno.h>
#include <signal.h>
#include <stdio_ext.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/landmarks.h"
#include "cmd/naming.h"
#include "cmd/narrator.h"
#include "source/launch.h"
#include "source/machine.h"
#include "source/milestones.h"
#include "source/process.h"
#include "source/spool.h"

#define SECOND UINT64_C(1000000000)
#define STREAM_BYTES (64 * KIB)

struct tracing {
	struct tracing_request request;
	uint64_t start;
	struct launch *launch;
	struct probe_set *probes;
	struct spool *spool;
	struct milestones *milestones;
	struct narrator *narrator;
	struct sink relay; /* from the narrator to `sinks` */
	struct sink *sinks;
	FILE *out;
	bool begun;
	GMutex elf_lock; /* ELF files are read by the narrator and by the milestones' thread */
};

static struct tracing *volatile interruptible;
static volatile sig_atomic_t stop_signal;

/* A command gets a second to die of the signal, so that its end is in the trace. */
static void stop_asked(int signal, siginfo_t *origin, void *context G_GNUC_UNUSED)
{
	static uint64_t first;
	struct tracing *tracing = interruptible;
	const uint64_t now = spool_now();

	/* Asked again, later: nobody wants to wait for the rest to be printed. */
	if (!tracing || (stop_signal && now > first + 2 * SECOND)) {
		sigaction(signal, &(struct sigaction){ .sa_handler = SIG_DFL }, NULL);
		raise(signal);
	}
	if (!tracing || stop_signal)
		return;
	first = now;
	stop_signal = signal;
	/* A terminal has signalled the command itself. */
	if (tracing->launch && origin->si_code != SI_KERNEL)
		kill(tracing->launch->pid, signal);
	spool_end_at(tracing->spool, tracing->launch ? now + SECOND : now);
}

static void signals_catch(struct tracing *tracing)
{
	struct sigaction stop = { .sa_sigaction = stop_asked, .sa_flags = SA_SIGINFO | SA_RESTART };
	struct sigaction hangup;

	interruptible = tracing;
	sigfillset(&stop.sa_mask);
	sigaction(SIGINT, &stop, NULL);
	sigaction(SIGTERM, &stop, NULL);
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaction(SIGHUP, &stop, NULL);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
}

static struct landmarks landmarks_locked(pid_t pid, bool loaded, void *context)
{
	struct tracing *tracing = context;
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tracing->elf_lock);

	return landmarks_find(pid, loaded);
}

/* Lines go out whole, since the command may be writing to the same place. */
static void deliver(struct tracing *tracing, const struct event *event)
{
	sink_send(tracing->sinks, event);
	if (tracing->out && __fpending(tracing->out) > STREAM_BYTES / 2)
		fflush(tracing->out);
}

/* Nothing is said until there is something to say: the command may yet fail to start. */
static void begin(struct tracing *tracing)
{
	struct event event = { .type = EVENT_START };
	struct utsname system;

	if (tracing->begun)
		return;
	tracing->begun = true;
	uname(&system);
	event.start = (struct start_event){ intern(system.release), machine_choice(THP_SETTING),
					    !tracing->launch };
	event.pid = event.tid = tracing->launch ? tracing->launch->pid : tracing->request.pids[0];
	deliver(tracing, &event);
}

/* A sink may block for as long as it likes, and must not keep the command at a milestone. */
static void relay_take(struct sink *relay, const struct event *event)
{
	struct tracing *tracing = G_STRUCT_MEMBER_P(relay, -offsetof(struct tracing, relay));

	g_mutex_unlock(&tracing->elf_lock);
	begin(tracing);
	deliver(tracing, event);
	g_mutex_lock(&tracing->elf_lock);
}

/* The layout is read after the probes are on, so that no change falls between the two. */
static bool adopt(struct tracing *tracing, struct target *target, GError **error)
{
	g_autoptr(GError) failure = NULL;
	g_autoptr(GArray) threads = proc_list(target->proc, "task");
	struct space *space = naming_load(target, VMVIEW_QUERY_LAYOUT, &failure);
	const uint64_t binding = landmarks_binding(target, space);

	array_for_each(const pid_t, tid, threads)
		bindings_watch(tracing->probes, *tid, binding);
	/* The narrator names it afresh, and remarks on what it misses itself. */
	g_ptr_array_set_size(space->notes, 0);
	narrator_adopt(tracing->narrator, space);
	if (failure)
		g_propagate_error(error, g_error_copy(failure));
	return !failure;
}

static GPtrArray *targets_open(const struct tracing_request *request, GError **error)
{
	g_autoptr(GPtrArray) targets = g_ptr_array_new_with_free_func((GDestroyNotify)target_free);

	for (size_t i = 0; i < request->pid_count; i++) {
		struct target *target = target_open(request->pids[i], request->source, error);

		if (!target)
			return NULL;
		g_ptr_array_add(targets, target);
		if (target->process.pid == getpid()) {
			fail(error, EINVAL, "vmview cannot trace itself");
			return NULL;
		}
	}
	return g_steal_pointer(&targets);
}

static bool prepare(struct tracing *tracing, const struct tracing_request *request, GError **error)
{
	g_autoptr(GPtrArray) targets = NULL;

	tracing->request = *request;
	tracing->relay.take = relay_take;
	if (request->command && !(tracing->launch = launch_hold(request->command, error)))
		return false;
	if (!probe_set_check(error) || !(targets = targets_open(request, error)))
		return false;
	tracing->probes = probe_set_new((request->buffer_mib ?: TRACING_BUFFER_MIB) * MIB, error);
	if (!tracing->probes)
		return false;
	tracing->start = spool_now();
	tracing->narrator = narrator_new(&tracing->relay, request->lines, tracing->start);
	if (tracing->launch &&
	    !probe_set_follow(tracing->probes, tracing->launch->pid, true, error))
		return false;
	for (unsigned int i = 0; i < targets->len; i++)
		if (!probe_set_follow(tracing->probes,
				      ((struct target *)targets->pdata[i])->process.pid, false,
				      error))
			return false;
	tracing->spool = spool_start(tracing->probes, error);
	for (unsigned int i = 0; tracing->spool && i < targets->len; i++)
		if (!adopt(tracing, targets->pdata[i], error))
			return false;
	return tracing->spool;
}

struct tracing *tracing_open(const struct tracing_request *request, GError **error)
{
	struct tracing *tracing = g_new0(struct tracing, 1);

	if (prepare(tracing, request, error))
		return tracing;
	tracing_free(tracing);
	return NULL;
}

void tracing_free(struct tracing *tracing)
{
	interruptible = NULL;
	g_clear_pointer(&tracing->milestones, milestones_free);
	g_clear_pointer(&tracing->spool, spool_free);
	g_clear_pointer(&tracing->narrator, narrator_free);
	g_clear_pointer(&tracing->probes, probe_set_free);
	g_clear_pointer(&tracing->launch, launch_free);
	g_free(tracing);
}

static void batch_narrate(struct tracing *tracing, const struct batch *batch)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&tracing->elf_lock);

	if (tracing->milestones && milestones_mark_entry(tracing->milestones))
		narrator_await_entry(tracing->narrator, tracing->launch->pid);
	for (size_t at = 0; at < batch->size;) {
		const struct probe_header *seen = (const void *)(batch->bytes + at);

		narrator_take(tracing->narrator, seen);
		at += seen->size;
	}
}

static void narrate(struct tracing *tracing)
{
	while (!ferror(tracing->out)) {
		AUTO(batch) batch = spool_next(tracing->spool);

		if (!batch)
			return;
		batch_narrate(tracing, batch);
		/* All streams: a recording should hold what has happened if vmview is killed. */
		if (spool_would_wait(tracing->spool))
			fflush(NULL);
	}
	spool_end_at(tracing->spool, 0);
}

enum tracing_supply tracing_feed(struct tracing *tracing, struct sink *sinks, uint64_t ns)
{
	const uint64_t deadline = spool_now() + ns;

	tracing->sinks = sinks;
	while (!spool_would_wait(tracing->spool)) {
		AUTO(batch) batch = spool_next(tracing->spool);

		if (!batch)
			return TRACING_OVER;
		batch_narrate(tracing, batch);
		if (spool_now() > deadline)
			return TRACING_BEHIND;
	}
	return TRACING_CAUGHT_UP;
}

uint64_t tracing_dropped(const struct tracing *tracing)
{
	return tracing->probes->control->dropped;
}

static void conclude(struct tracing *tracing)
{
	const volatile struct probe_control *control = tracing->probes->control;
	struct event event = { .type = EVENT_NOTE, .time = spool_now() - tracing->start };

	begin(tracing);
	event.pid = event.tid = tracing->launch ? tracing->launch->pid : tracing->request.pids[0];
	event.note = tracing->milestones ? milestones_shortfall(tracing->milestones) : NULL;
	if (event.note)
		deliver(tracing, &event);
	event.type = EVENT_END;
	event.end = (struct end_event){ .dropped = spool_dropped(tracing->spool),
					.unseen = control->unseen,
					.unfollowed = control->unfollowed,
					.cut_short = ferror(tracing->out) };
	deliver(tracing, &event);
}

static int command_wait(struct tracing *tracing)
{
	/* One that has been seen to exit may still be on its way out. */
	const bool survives = stop_signal && tracing->probes->control->tasks;
	int status = 0;

	g_clear_pointer(&tracing->milestones, milestones_free);
	interruptible = NULL;
	if (TEMP_FAILURE_RETRY(waitpid(tracing->launch->pid, &status, survives ? WNOHANG : 0)) <= 0)
		return 128 + stop_signal;
	return launch_exit_code(status);
}

int tracing_run(struct tracing *tracing, struct sink *sinks, FILE *out, GError **error)
{
	static char buffer[STREAM_BYTES];

	setvbuf(out, buffer, _IOFBF, sizeof(buffer));
	tracing->sinks = sinks;
	tracing->out = out;
	signals_catch(tracing);
	if (tracing->launch) {
		tracing->milestones = milestones_start(tracing->probes, tracing->launch->pid,
						       landmarks_locked, tracing);
		launch_release(tracing->launch);
	} else {
		begin(tracing);
		fflush(out);
	}
	narrate(tracing);
	if (!tracing->launch || launch_check(tracing->launch, error))
		conclude(tracing);
	fflush(out);
	return tracing->launch ? command_wait(tracing) : EXIT_SUCCESS;
}
