// SPDX-License-Identifier: GPL-2.0
#include "model/ranking.h"

#include "model/syscall.h"
#include "model/x86.h"

static uint64_t known(uint64_t figure)
{
	return figure == UNKNOWN ? 0 : figure;
}

static void fault_add(struct figures *figures, const struct fault_event *fault)
{
	figures->causes[fault->cause]++;
	if (!fault_is_counted(fault))
		return;
	figures->faults++;
	figures->major += fault->major;
	figures->touched += known(fault->pages) && fault->mode != MODE_ON_BEHALF;
	figures->mapped += known(fault->pages);
	figures->huge += known(fault->pages) && known(fault->page_size) > PAGE_BYTES;
	figures->copied += known(fault_bytes_copied(fault));
	figures->fault_ns += known(fault->ns);
	figures->untimed += fault->ns == UNKNOWN;
}

void figures_add(struct figures *figures, const struct event *event)
{
	if (event->type == EVENT_FAULT) {
		fault_add(figures, &event->fault);
	} else if (event->type == EVENT_SYSCALL) {
		figures->calls++;
		figures->errors += event->syscall.returned && syscall_error(event->syscall.result);
		figures->call_ns += known(event->syscall.ns);
	}
}

enum cause figures_main_cause(const struct figures *figures)
{
	enum cause most = CAUSE_OTHER;

	for (enum cause cause = 0; cause < CAUSES; cause++)
		if (figures->causes[cause] > figures->causes[most])
			most = cause;
	return most;
}

static guint key_hash(const void *data)
{
	const struct rank_key *key = data;
	const void *const names[] = { key->object, key->name, key->file, key->syscall,
				      key->creator };
	guint hash = (guint)key->line;

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		hash = hash * 31 + g_direct_hash(names[i]);
	return hash;
}

static gboolean key_equal(const void *first, const void *second)
{
	const struct rank_key *a = first, *b = second;

	return a->name == b->name && a->object == b->object && a->line == b->line &&
	       a->file == b->file && a->syscall == b->syscall && a->creator == b->creator;
}

struct ranking *ranking_new(void)
{
	struct ranking *ranking = g_new0(struct ranking, 1);

	ranking->ranks = g_ptr_array_new_with_free_func(g_free);
	ranking->by_key = g_hash_table_new(key_hash, key_equal);
	return ranking;
}

void ranking_free(struct ranking *ranking)
{
	for (unsigned int i = 0; i < ranking->ranks->len; i++)
		if (ranking_rank(ranking, i)->detail)
			ranking_free(ranking_rank(ranking, i)->detail);
	g_hash_table_unref(ranking->by_key);
	g_ptr_array_unref(ranking->ranks);
	g_free(ranking);
}

struct rank *ranking_at(struct ranking *ranking, const struct rank_key *key)
{
	if (ranking->last && key_equal(&ranking->last->key, key))
		return ranking->last;
	ranking->last = g_hash_table_lookup(ranking->by_key, key);
	if (!ranking->last) {
		ranking->last = g_new0(struct rank, 1);
		ranking->last->key = *key;
		g_hash_table_add(ranking->by_key, ranking->last);
		g_ptr_array_add(ranking->ranks, ranking->last);
	}
	return ranking->last;
}

struct rank *ranking_within(struct ranking *ranking, const struct rank_key *key, unsigned int *room)
{
	static const struct rank_key rest = { .name = "(the rest)" };
	const unsigned int before = ranking->ranks->len;
	struct rank *rank;

	if (!*room)
		return g_hash_table_lookup(ranking->by_key, key) ?: ranking_at(ranking, &rest);
	rank = ranking_at(ranking, key);
	*room -= ranking->ranks->len - before;
	return rank;
}

static uint64_t figure_of(const void *element, const size_t *figure)
{
	const struct rank *const *rank = element;

	return G_STRUCT_MEMBER(uint64_t, &(*rank)->figures, *figure);
}

static int rank_compare(const void *first, const void *second, void *figure)
{
	const uint64_t a = figure_of(first, figure), b = figure_of(second, figure);

	return (a < b) - (a > b);
}

void ranking_sort(struct ranking *ranking, size_t figure)
{
	g_ptr_array_sort_with_data(ranking->ranks, rank_compare, &figure);
}

struct rank_key rank_key_of_memory(const struct label *label)
{
	return (struct rank_key){ .object = label->object,
				  .name = label_part(label),
				  .creator = label->creator };
}

struct rank_key rank_key_of_code(const struct fault_event *fault)
{
	const struct site *site = fault_culprit(fault);

	return (struct rank_key){ .object = site->object,
				  .name = site->function,
				  .syscall = fault->syscall };
}

struct rank_key rank_key_of_line(const struct fault_event *fault)
{
	const struct site *site = fault_culprit(fault);
	struct rank_key key = rank_key_of_code(fault);

	key.file = site->file;
	key.line = site->file ? site->line : site->function ? 0 : site->offset;
	return key;
}

struct figures ranking_beyond(const struct ranking *ranking, unsigned int first)
{
	uint64_t sums[sizeof(struct figures) / sizeof(uint64_t)] = { 0 };
	struct figures sum;

	for (unsigned int i = first; i < ranking->ranks->len; i++)
		for (size_t word = 0; word < G_N_ELEMENTS(sums); word++)
			sums[word] += ((const uint64_t *)&ranking_rank(ranking, i)->figures)[word];
	memcpy(&sum, sums, sizeof(sum));
	return sum;
}
