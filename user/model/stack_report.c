// SPDX-License-Identifier: GPL-2.0
#include "model/stack_report.h"

static struct thread_report *owner_of(GHashTable *by_tid, const struct thread_report *waiter)
{
	return g_hash_table_lookup(by_tid, GINT_TO_POINTER(waiter->activity.owner));
}

void stack_report_find_deadlocks(struct stack_report *report)
{
	g_autoptr(GHashTable) by_tid = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) reached_from = g_hash_table_new(NULL, NULL);

	array_for_each(struct thread_report, thread, report->threads)
		g_hash_table_insert(by_tid, GINT_TO_POINTER(thread->thread->tid), thread);
	array_for_each(struct thread_report, first, report->threads) {
		struct thread_report *at = first;

		for (; at && !g_hash_table_contains(reached_from, at); at = owner_of(by_tid, at))
			g_hash_table_insert(reached_from, at, first);
		if (g_hash_table_lookup(reached_from, at) != first)
			continue;
		for (; at && !at->activity.is_deadlocked; at = owner_of(by_tid, at))
			at->activity.is_deadlocked = true;
	}
}
