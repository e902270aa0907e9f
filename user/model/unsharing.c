// SPDX-License-Identifier: GPL-2.0
#include "model/unsharing.h"

struct unsharing *unsharing_new(void)
{
	struct unsharing *unsharing = g_new0(struct unsharing, 1);

	unsharing->tally = tally_new(BY_NOTHING);
	unsharing->code = ranking_new();
	unsharing->room = RANKS_MAX;
	return unsharing;
}

void unsharing_free(struct unsharing *unsharing)
{
	tally_free(unsharing->tally);
	ranking_free(unsharing->code);
	g_free(unsharing);
}

static void write_add(struct unsharing *unsharing, const struct event *event)
{
	const struct rank_key code = rank_key_of_line(&event->fault);
	const struct label *label = &event->fault.label;
	struct rank_key memory = rank_key_of_memory(label);
	struct rank *rank = ranking_within(unsharing->code, &code, &unsharing->room);

	figures_add(&unsharing->total, event);
	figures_add(&rank->figures, event);
	if (!rank->detail)
		rank->detail = ranking_new();
	memory.name = label->symbol ?: memory.name;
	figures_add(&ranking_within(rank->detail, &memory, &unsharing->room)->figures, event);
}

static void sort(struct unsharing *unsharing)
{
	ranking_sort(unsharing->code, offsetof(struct figures, copied));
	for (unsigned int i = 0; i < unsharing->code->ranks->len; i++)
		ranking_sort(ranking_rank(unsharing->code, i)->detail,
			     offsetof(struct figures, copied));
}

bool unsharing_add(struct unsharing *unsharing, const struct event *event)
{
	tally_add(unsharing->tally, event);
	if (event->type == EVENT_END)
		sort(unsharing);
	if (event->type == EVENT_FORK && !event->fork.shares_memory) {
		unsharing->forks++;
		return true;
	}
	if (event->type != EVENT_FAULT ||
	    (event->fault.cause != CAUSE_COW_COPY && event->fault.cause != CAUSE_COW_REUSE))
		return false;
	write_add(unsharing, event);
	return true;
}
