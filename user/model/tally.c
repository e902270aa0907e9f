// SPDX-License-Identifier: GPL-2.0
#include "model/tally.h"

#include <vmview/abi.h>

#define NOTES_MAX 8
#define FILES_MAX 1000

const char *const tally_by_names[] = { "nothing",  "cause", "section", "object",
				       "function", "phase", "syscall", NULL };

struct tally *tally_new(enum tally_by by)
{
	struct tally *tally = g_new0(struct tally, 1);

	for (enum phase phase = 0; phase < PHASES; phase++)
		tally->phases[phase].files = g_ptr_array_new();
	tally->programs = ranking_new();
	tally->by = by;
	tally->room = RANKS_MAX;
	tally->ranking = ranking_new();
	tally->notes = g_ptr_array_new_with_free_func(g_free);
	return tally;
}

void tally_free(struct tally *tally)
{
	for (enum phase phase = 0; phase < PHASES; phase++)
		g_ptr_array_unref(tally->phases[phase].files);
	ranking_free(tally->programs);
	ranking_free(tally->ranking);
	g_ptr_array_unref(tally->notes);
	g_free(tally);
}

static struct rank_key key_of_fault(enum tally_by by, const struct fault_event *fault)
{
	const struct label *label = &fault->label;

	switch (by) {
	case BY_CAUSE:
		return (struct rank_key){ .name = cause_name(fault->cause) };
	case BY_SECTION:
		return rank_key_of_memory(label);
	case BY_OBJECT:
		return (struct rank_key){ .object = label->object,
					  .name = label->object ? NULL : role_name(label->role) };
	default:
		return rank_key_of_code(fault);
	}
}

static void rank_add(struct tally *tally, const struct event *event)
{
	const bool fault = event->type == EVENT_FAULT;
	struct rank_key key = { 0 };

	if (tally->by == BY_PHASE) {
		key.object = event->program;
		key.name = phase_name(event->phase);
	} else if (tally->by == BY_SYSCALL) {
		key.name = fault ? event->fault.syscall : event->syscall.name;
		if (!key.name)
			return;
	} else if (fault) {
		key = key_of_fault(tally->by, &event->fault);
	} else {
		return;
	}
	figures_add(&ranking_within(tally->ranking, &key, &tally->room)->figures, event);
}

static void count(struct tally *tally, const struct event *event)
{
	figures_add(&tally->total, event);
	if (event->descendant) {
		const struct rank_key key = { .name = event->program };

		figures_add(&ranking_within(tally->programs, &key, &tally->room)->figures, event);
	} else {
		figures_add(&tally->phases[event->phase].figures, event);
	}
	if (tally->by)
		rank_add(tally, event);
}

static void map_add(struct phase_tally *phase, const struct map_event *map)
{
	const char *path = map->label.object;

	if (map->change == MAP_CHANGE_PROTECT)
		phase->locked += map->label.role == ROLE_RELRO;
	else if (path && (map->flags & VMVIEW_VMA_EXEC) && phase->files->len < FILES_MAX &&
		 !g_ptr_array_find(phase->files, path, NULL))
		g_ptr_array_add(phase->files, (void *)path);
}

static uint64_t distance(uint64_t a, uint64_t b)
{
	return a > b ? a - b : b - a;
}

static void exit_add(struct tally *tally, const struct exit_event *exit)
{
	const uint64_t gap = distance(exit->kernel.minor, exit->traced.minor) +
			     distance(exit->kernel.major, exit->traced.major);

	tally->exited++;
	tally->mismatched += gap > 0;
	tally->gap += gap;
	tally->before.minor += exit->before.minor;
	tally->before.major += exit->before.major;
}

static void note_add(struct tally *tally, const char *note)
{
	if (note && tally->notes->len < NOTES_MAX &&
	    !g_ptr_array_find_with_equal_func(tally->notes, note, g_str_equal, NULL))
		g_ptr_array_add(tally->notes, g_strdup(note));
}

void tally_add(struct tally *tally, const struct event *event)
{
	if (!event->descendant && event->program) {
		tally->program = tally->program ?: event->program;
		tally->phases[event->phase].seen = true;
	}
	switch (event->type) {
	case EVENT_START:
		tally->start = event->start;
		break;
	case EVENT_FAULT:
	case EVENT_SYSCALL:
		count(tally, event);
		break;
	case EVENT_MAP:
		if (!event->descendant)
			map_add(&tally->phases[event->phase], &event->map);
		break;
	case EVENT_EXIT:
		exit_add(tally, &event->exit);
		break;
	case EVENT_NOTE:
		note_add(tally, event->note);
		break;
	case EVENT_END:
		tally->end = event->end;
		ranking_sort(tally->programs, offsetof(struct figures, faults));
		ranking_sort(tally->ranking, tally->by == BY_SYSCALL ?
						     offsetof(struct figures, calls) :
						     offsetof(struct figures, faults));
		break;
	default:
		break;
	}
}

uint64_t tally_lost(const struct tally *tally)
{
	/* The gap is made of dropped and unseen faults, so it is no further loss. */
	return tally->end.cut_short ? UNKNOWN :
				      MAX(tally->end.dropped + tally->end.unseen, tally->gap);
}
