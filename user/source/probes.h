/* SPDX-License-Identifier: GPL-2.0 */
/* The eBPF probes, loaded and attached. They go when vmview does, however that happens. */
#ifndef SOURCE_PROBES_H
#define SOURCE_PROBES_H

#include <linux/perf_event.h>
#include <vmview/events.h>

#include "model/base.h"

struct probe_set {
	struct probes *skeleton;
	volatile struct probe_control *control;
	int ring, milestone_program;
	GArray *attachments; /* descriptors */
	int keeper; /* see keeper_new() */
};

/* Whether this kernel and these privileges allow tracing, as far as can be told without trying. */
bool probe_set_check(GError **error);
/* The size is a power of two. */
struct probe_set *probe_set_new(size_t ring_size, GError **error);
void probe_set_free(struct probe_set *set);

/* Follows every thread of the process and all that they start: from now, or from its execve. */
bool probe_set_follow(struct probe_set *set, pid_t pid, bool from_exec, GError **error);
/* Runs a program on a perf event, in one task or with -1 in all. Returns a descriptor, or -1. */
int probe_event_open(struct perf_event_attr *attributes, pid_t tid, int program);

#endif
