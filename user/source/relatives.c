// SPDX-License-Identifier: GPL-2.0
#include "source/relatives.h"

#include <fcntl.h>
#include <unistd.h>

#include "model/sharing.h"
#include "source/process.h"

static pid_t eldest_ancestor(const struct process *process)
{
	struct process eldest = *process, parent;

	while (eldest.parent) {
		pid_t tid;
		const int proc = process_open(eldest.parent, &parent, &tid, NULL);

		if (proc < 0)
			break;
		close(proc);
		if (!process_same_layout(&eldest, &parent))
			break;
		eldest = parent;
	}
	return eldest.pid;
}

GArray *relatives_list(const struct process *process)
{
	g_autoptr(GHashTable) children =
		g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
	g_autoptr(GArray) pids = proc_list(AT_FDCWD, "/proc");
	GArray *family = g_array_new(false, false, sizeof(pid_t));
	const pid_t eldest = eldest_ancestor(process);

	array_for_each(const pid_t, pid, pids) {
		void *parent = GINT_TO_POINTER(process_parent(*pid));

		if (*pid == getpid() || *pid == eldest)
			continue;
		if (!g_hash_table_contains(children, parent))
			g_hash_table_insert(children, parent,
					    g_array_new(false, false, sizeof(pid_t)));
		g_array_append_val(g_hash_table_lookup(children, parent), *pid);
	}
	g_array_append_val(family, eldest);
	for (unsigned int i = 0; i < family->len; i++) {
		const GArray *own = g_hash_table_lookup(
			children, GINT_TO_POINTER(g_array_index(family, pid_t, i)));

		if (own)
			g_array_append_vals(family, own->data, own->len);
	}
	return family;
}
