// SPDX-License-Identifier: GPL-2.0
#include "model/watch.h"

#include "model/pages.h"
#include "model/sharing.h"

#define SECOND_MS 1000

void history_init(struct history *history)
{
	*history = (struct history){ lights_new(), .latest.address = UNKNOWN, .last_lit = UNKNOWN };
}

struct history *history_copy(const struct history *history)
{
	struct history *copy = g_memdup2(history, sizeof(*history));

	copy->lights = lights_copy(history->lights);
	return copy;
}

void history_free(struct history *copy)
{
	lights_free(copy->lights);
	g_free(copy);
}

static uint64_t faults_traced(const struct history *history)
{
	uint64_t sum = 0;

	for (enum cause cause = 0; cause < CAUSES; cause++)
		if (fault_is_counted(&(struct fault_event){ .cause = cause }))
			sum += history->causes[cause];
	return sum;
}

/* The faults are spread over the time since the last count, which a suspension can make long. */
void history_count(struct history *history, uint64_t faults, uint64_t ms)
{
	const uint64_t total = MAX(MAX(faults, faults_traced(history)), history->faults);
	const uint64_t end = MAX(ms, history->ms + 1);
	const double each_ms = (double)(total - history->faults) / (double)(end - history->ms);

	history->faults = total;
	while (history->ms < end) {
		const uint64_t step = MIN(end - history->ms, SECOND_MS - history->ms % SECOND_MS);

		history->rates[0] += each_ms * (double)step;
		history->ms += step;
		if (history->ms % SECOND_MS)
			continue;
		memmove(history->rates + 1, history->rates, WATCH_RATE_SECONDS * sizeof(double));
		history->rates[0] = 0;
	}
}

uint64_t history_rate(const struct history *history)
{
	return history->ms < SECOND_MS ? UNKNOWN : ((uint64_t)(2 * history->rates[1]) + 1) / 2;
}

void watched_take_fault(struct watched *watched, const struct fault_event *fault, uint32_t now)
{
	const struct site *code = fault_culprit(fault);
	const bool huge = fault->page_size != UNKNOWN && fault->page_size > PAGE_BYTES;
	const uint64_t size = huge ? fault->page_size : PAGE_BYTES;
	const uint64_t start = fault->address - fault->address % size;
	struct history *history = &watched->history;

	history->causes[fault->cause]++;
	history->latest = *fault;
	history->last_lit = fault->address;
	watched->changed_at = now;
	lights_set(history->lights, (struct range){ start, start + size },
		   &(struct light){ code->function ?: code->object, now, LIGHT_FAULT + fault->cause,
				    fault->access, fault->mode });
}

static bool is_worth_a_light(const struct watched *watched, enum change change, bool frames)
{
	if (change == CHANGE_SWAPPED || change == CHANGE_RELEASED)
		return true;
	return !watched->traced && (frames || change != CHANGE_COPIED);
}

static void changes_light(struct watched *watched, const struct space *space, bool frames,
			  uint32_t now)
{
	AUTO(changes) changes = changes_new(watched->space, space);

	if (changes->regions->len)
		watched->changed_at = now;
	array_for_each(const struct stretch, stretch, changes->stretches) {
		const struct run first = pages_at(space, stretch->start);

		if (!is_worth_a_light(watched, stretch->kind, frames) ||
		    !space_region_at(space, stretch->start))
			continue;
		/* Another mapping has taken the place of the one that went. */
		if (stretch->kind == CHANGE_RELEASED && run_is_resident(&first))
			continue;
		lights_set(watched->history.lights, (struct range){ stretch->start, stretch->end },
			   &(struct light){ .time = now, .kind = LIGHT_CHANGE + stretch->kind });
		if (!watched->traced)
			watched->history.last_lit = stretch->end - PAGE_BYTES;
	}
}

void watched_take_picture(struct watched *watched, struct space *space, bool frames, uint32_t now)
{
	if (watched->space && process_same_layout(&watched->space->process, &space->process))
		changes_light(watched, space, frames, now);
	else
		watched->changed_at = now;
	lights_trim(watched->history.lights, space);
	g_clear_pointer(&watched->space, space_free);
	watched->space = space;
}

/* One that has ended stays for as long as its lights would have. */
static bool can_stand_beside(const struct watch *watch, const struct watched *other)
{
	const struct watched *focus = watch->focus;

	if (!other->space)
		return !other->ended_at && !other->failure && watch->pace != PACE_PAUSED;
	if (other->ended_at && other->ended_at + WATCH_LIT_TICKS < (focus->ended_at ?: watch->now))
		return false;
	return process_same_layout(&focus->space->process, &other->space->process);
}

struct watched *watch_partner(const struct watch *watch)
{
	struct watched *ended = NULL;

	for (unsigned int i = watch->family->len; i--;) {
		struct watched *other = g_ptr_array_index(watch->family, i);

		if ((other->parent != watch->focus->pid && other->pid != watch->focus->parent) ||
		    !can_stand_beside(watch, other))
			continue;
		if (!other->ended_at)
			return other;
		ended = ended ?: other;
	}
	return ended;
}

bool watch_is_over(const struct watch *watch)
{
	for (unsigned int i = 0; i < watch->family->len; i++)
		if (!((const struct watched *)g_ptr_array_index(watch->family, i))->ended_at)
			return false;
	return !watch->has_command;
}

static bool rates_are_moving(const struct history *history)
{
	for (unsigned int ago = 0; ago <= WATCH_RATE_SECONDS; ago++)
		if (history->rates[ago] > 0)
			return true;
	return history->ms < SECOND_MS;
}

uint64_t watch_fingerprint(const struct watch *watch)
{
	uint64_t print = watch->dropped * 4 + watch->pace;

	for (unsigned int i = 0; i < watch->family->len; i++) {
		const struct watched *watched = g_ptr_array_index(watch->family, i);
		const struct history *history = &watched->history;
		const uint64_t parts[] = {
			watched->changed_at,
			history->faults,
			history->last_lit,
			MIN(watch->now, watched->changed_at + WATCH_LIT_TICKS + 1),
			rates_are_moving(history) ? 1 + history->ms / SECOND_MS : 0,
		};

		for (size_t part = 0; part < G_N_ELEMENTS(parts); part++)
			print = print * 1000003 + parts[part];
	}
	return print;
}
