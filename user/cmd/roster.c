// SPDX-License-Identifier: GPL-2.0
#include "cmd/roster.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "cmd/naming.h"
#include "model/sharing.h"

/* A job waits this many times the CPU time that it took: when there is news, and when there is not.
 */
#define URGENT_FACTOR 5
#define ROUTINE_FACTOR 500
#define ROUTINE_MS 2000

/* Above this RSS a picture leaves out most frames, which can take a run for each page. */
#define FRAMES_RSS_MAX (256 * MIB)
#define ENDED_KEPT_MAX 8

uint64_t roster_ms(const struct roster *roster)
{
	return (uint64_t)(g_get_monotonic_time() - roster->start_us) / 1000;
}

static uint64_t cpu_us(void)
{
	struct timespec used;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
	return (uint64_t)used.tv_sec * G_USEC_PER_SEC + (uint64_t)used.tv_nsec / 1000;
}

static bool chore_is_due(const struct roster *roster, const struct chore *chore)
{
	const uint64_t rest_ms = chore->urgent ?
					 chore->cost_us * URGENT_FACTOR / 1000 :
					 MAX(chore->cost_us * ROUTINE_FACTOR / 1000, ROUTINE_MS);

	return roster_ms(roster) >= chore->done_ms + rest_ms;
}

static struct chore chore_done(const struct roster *roster, uint64_t cpu_before)
{
	return (struct chore){ roster_ms(roster), cpu_us() - cpu_before, false };
}

struct member *roster_at(const struct roster *roster, unsigned int index)
{
	return g_ptr_array_index(roster->watch.family, index);
}

struct member *roster_find(const struct roster *roster, pid_t pid)
{
	return g_hash_table_lookup(roster->members, GINT_TO_POINTER(pid));
}

struct member *roster_add(struct roster *roster, pid_t pid, pid_t parent)
{
	struct member *member = g_new(struct member, 1);

	*member = (struct member){ { pid, parent, .status = -1 }, .look.urgent = true };
	history_init(&member->watched.history);
	member->watched.history.ms = roster->updated_ms;
	g_ptr_array_add(roster->watch.family, member);
	g_hash_table_insert(roster->members, GINT_TO_POINTER(pid), member);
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

void member_end(const struct roster *roster, struct member *member)
{
	if (!member->watched.ended_at)
		member->watched.ended_at = member->watched.changed_at = roster->watch.now;
	g_clear_pointer(&member->target, target_free);
	g_clear_pointer(&member->watched.failure, g_free);
}

void member_take_pulse(struct roster *roster, struct member *member)
{
	struct watched *watched = &member->watched;
	const uint64_t faults = watched->history.faults;
	struct pulse pulse = member->pulse;

	if (!watched->ended_at) {
		const bool same = process_pulse(watched->pid, &pulse) &&
				  pulse.born == (member->pulse.born ?: pulse.born);

		if (same && memcmp(&pulse, &member->pulse, sizeof(pulse)) != 0) {
			member->pulse = pulse;
			member->look.urgent = roster->survey.urgent = true;
		}
		if (!same || (pulse.is_zombie && pulse.threads <= 1))
			member_end(roster, member);
	}
	history_count(&watched->history, member->pulse.faults - member->faults_before,
		      roster_ms(roster));
	if (watched->history.faults != faults)
		watched->changed_at = roster->watch.now;
}

/* One that is older than the watch has faults that are none of its business. */
static struct member *member_adopt(struct roster *roster, pid_t pid, pid_t parent)
{
	struct member *member = roster_add(roster, pid, parent);

	if (process_pulse(pid, &member->pulse))
		member->faults_before = member->pulse.faults;
	return member;
}

/* The target is opened afresh, since an execve or its thread's exit ends the old one. */
bool member_look(struct roster *roster, struct member *member, GError **error)
{
	struct watched *watched = &member->watched;
	const uint64_t cpu_before = cpu_us();
	const bool frames = member->pulse.resident * PAGE_BYTES <= FRAMES_RSS_MAX;
	g_autoptr(GError) failure = NULL;
	AUTO(target) target = target_open(watched->pid, roster->source, &failure);
	AUTO(space)
	space = target ? naming_load(target, frames ? VMVIEW_QUERY_FRAMES : VMVIEW_QUERY_RUNS,
				     &failure) :
			 NULL;

	member->look = chore_done(roster, cpu_before);
	if (!space || failure || !space->regions->len) {
		/* It is between two programs or on its way out, and the pulse will tell which. */
		member->look.urgent = !failure || failure->code == ESTALE ||
				      failure->code == ESRCH || failure->code == EOWNERDEAD;
		if (!failure)
			process_fail(&target->process, ESTALE, &failure);
		if (!member->look.urgent && !watched->failure) {
			watched->failure = g_strdup(failure->message);
			watched->changed_at = roster->watch.now;
		}
		g_propagate_error(error, g_steal_pointer(&failure));
		return false;
	}
	watched_take_picture(watched, g_steal_pointer(&space), frames && member->has_frames,
			     roster->watch.now);
	g_clear_pointer(&watched->failure, g_free);
	g_clear_pointer(&member->target, target_free);
	member->target = g_steal_pointer(&target);
	member->has_frames = frames;
	member->look = chore_done(roster, cpu_before);
	roster->has_picture_news = true;
	return true;
}

static void member_update(struct roster *roster, struct member *member)
{
	member_take_pulse(roster, member);
	if (!member->watched.ended_at && roster->watch.pace != PACE_PAUSED &&
	    chore_is_due(roster, &member->look))
		member_look(roster, member, NULL);
}

static void fork_take(struct roster *roster, const struct event *event)
{
	struct member *child = roster_find(roster, event->fork.pid);

	if (event->fork.pid == event->pid)
		return;
	/* A survey may have come across it first. */
	if (!child || child->watched.traced)
		child = roster_add(roster, event->fork.pid, event->pid);
	child->watched.traced = roster->survey.urgent = true;
}

static void event_take(struct sink *sink, const struct event *event)
{
	struct roster *roster = (struct roster *)sink;
	struct member *member = roster_find(roster, event->pid);

	if (event->type == EVENT_FORK)
		fork_take(roster, event);
	if (!member)
		return;
	if (event->type == EVENT_FAULT) {
		watched_take_fault(&member->watched, &event->fault, roster->watch.now);
	} else if (event->type == EVENT_MAP) {
		member->look.urgent = true;
	} else if (event->type == EVENT_EXEC) {
		lights_free(member->watched.history.lights);
		member->watched.history.lights = lights_new();
	} else if (event->type == EVENT_EXIT) {
		/* The last thread to go has the process's. */
		member->watched.status = (int)event->exit.status;
		roster->survey.urgent = true;
	}
}

/* Most of a build's thousands of processes end unseen, and leave nothing worth keeping. */
static void family_thin(struct roster *roster)
{
	unsigned int kept = 0;

	for (unsigned int i = roster->watch.family->len; --i;) {
		const struct watched *watched = &roster_at(roster, i)->watched;

		if (!watched->ended_at || watched == roster->watch.focus ||
		    (watched->space && ++kept <= ENDED_KEPT_MAX))
			continue;
		if (roster_find(roster, watched->pid) == roster_at(roster, i))
			g_hash_table_remove(roster->members, GINT_TO_POINTER(watched->pid));
		g_ptr_array_remove_index(roster->watch.family, i);
	}
}

void roster_survey(struct roster *roster)
{
	const uint64_t cpu_before = cpu_us();

	for (unsigned int i = 0; i < roster->watch.family->len; i++) {
		const struct watched *parent = &roster_at(roster, i)->watched;
		g_autoptr(GArray) children = NULL;

		member_take_pulse(roster, roster_at(roster, i));
		if (parent->ended_at)
			continue;
		children = process_children(parent->pid);
		array_for_each(const pid_t, child, children)
			if (!roster_find(roster, *child) && *child != getpid() &&
			    !g_hash_table_contains(roster->strangers, GINT_TO_POINTER(*child)))
				roster_add(roster, *child, parent->pid);
	}
	family_thin(roster);
	roster->survey = chore_done(roster, cpu_before);
}

void roster_adopt_children(struct roster *roster, const struct process *parent)
{
	g_autoptr(GArray) children = process_children(parent->pid);

	array_for_each(const pid_t, child, children) {
		struct process process;
		pid_t tid;
		const int proc = process_open(*child, &process, &tid, NULL);

		if (proc >= 0 && process_same_layout(parent, &process))
			member_adopt(roster, *child, parent->pid);
		else
			g_hash_table_add(roster->strangers, GINT_TO_POINTER(*child));
		if (proc >= 0)
			close(proc);
	}
}

void roster_update(struct roster *roster)
{
	struct watch *watch = &roster->watch;
	struct watched *partner, *tried = NULL;

	member_update(roster, (struct member *)watch->focus);
	if (chore_is_due(roster, &roster->survey))
		roster_survey(roster);
	for (unsigned int i = 0; roster->sees_all && i < watch->family->len; i++)
		member_update(roster, roster_at(roster, i));
	/* A look can show that a child has gone on to another program. */
	while ((partner = watch_partner(watch)) && partner != tried)
		member_update(roster, (struct member *)(tried = partner));
}

bool roster_focus_next(struct roster *roster)
{
	struct watch *watch = &roster->watch;
	unsigned int index = 0;

	g_ptr_array_find(watch->family, watch->focus, &index);
	for (unsigned int i = 1; i < watch->family->len; i++) {
		struct member *next =
			roster_at(roster, (index + watch->family->len - i) % watch->family->len);

		member_update(roster, next);
		if (next->watched.space) {
			watch->focus = &next->watched;
			return true;
		}
	}
	return false;
}

/* The number is the group's only for as long as it has a member. */
void roster_kill_group(struct roster *roster, pid_t group)
{
	roster_survey(roster);
	for (unsigned int i = 0; i < roster->watch.family->len; i++) {
		const struct watched *watched = &roster_at(roster, i)->watched;

		if (!watched->ended_at && getpgid(watched->pid) == group) {
			kill(-group, SIGKILL);
			return;
		}
	}
}

void roster_init(struct roster *roster, enum source_choice source, bool sees_all)
{
	*roster = (struct roster){
		.sink.take = event_take,
		.watch = { g_ptr_array_new_with_free_func(member_free), .now = 1 },
		.source = source,
		.sees_all = sees_all,
		.members = g_hash_table_new(NULL, NULL),
		.strangers = g_hash_table_new(NULL, NULL),
		.start_us = g_get_monotonic_time(),
	};
}

void roster_clear(struct roster *roster)
{
	g_ptr_array_unref(roster->watch.family);
	g_hash_table_unref(roster->members);
	g_hash_table_unref(roster->strangers);
	g_free(roster->watch.why_polling);
}

bool roster_look_first(struct roster *roster, GError **error)
{
	struct member *first = roster_at(roster, 0);

	if (process_pulse(first->watched.pid, &first->pulse))
		first->faults_before = first->pulse.faults;
	if (!member_look(roster, first, error))
		return false;
	/* It has read ELF files, and says little of what the next will cost. */
	first->look = (struct chore){ .cost_us = first->look.cost_us / URGENT_FACTOR };
	roster->start_us = g_get_monotonic_time();
	return true;
}
