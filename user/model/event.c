// SPDX-License-Identifier: GPL-2.0
#include "model/event.h"

void sink_send(struct sink *sink, const struct event *event)
{
	for (; sink; sink = sink->next)
		sink->take(sink, event);
}

void sink_free(struct sink *sink)
{
	while (sink) {
		struct sink *next = sink->next;

		sink->free(sink);
		sink = next;
	}
}

const char *event_type_name(enum event_type type)
{
	static const char *const names[EVENT_TYPES] = {
		[EVENT_START] = "start", [EVENT_END] = "summary",     [EVENT_NOTE] = "note",
		[EVENT_FAULT] = "fault", [EVENT_SYSCALL] = "syscall", [EVENT_PHASE] = "phase",
		[EVENT_EXEC] = "exec",	 [EVENT_MAP] = "map",	      [EVENT_FORK] = "fork",
		[EVENT_EXIT] = "exit",	 [EVENT_BIND] = "bind",
	};

	return names[type];
}

const char *cause_name(enum cause cause)
{
	static const char *const names[CAUSES] = {
		[CAUSE_OTHER] = "other",
		[CAUSE_DEMAND_ZERO] = "demand-zero",
		[CAUSE_ZERO_PAGE] = "zero-page",
		[CAUSE_FILE_CACHED] = "file-cached",
		[CAUSE_FILE_READ] = "file-read",
		[CAUSE_FILE_COPY] = "file-copy",
		[CAUSE_SHMEM] = "shmem",
		[CAUSE_COW_COPY] = "cow-copy",
		[CAUSE_COW_REUSE] = "cow-reuse",
		[CAUSE_SHARED_WRITE] = "shared-write",
		[CAUSE_SWAP_IN] = "swap-in",
		[CAUSE_STACK_GROWTH] = "stack-growth",
		[CAUSE_NUMA_HINT] = "numa-hint",
		[CAUSE_SEGV] = "segv",
		[CAUSE_BUS] = "bus",
	};

	return names[cause];
}

const char *phase_name(enum phase phase)
{
	static const char *const names[PHASES] = {
		[PHASE_RUNNING] = "running",   [PHASE_EXECVE] = "execve",
		[PHASE_LOADER] = "loader",     [PHASE_LIBRARIES] = "libraries",
		[PHASE_RELOCATE] = "relocate", [PHASE_INITIALISERS] = "initialisers",
		[PHASE_ENTRY] = "entry",       [PHASE_CONSTRUCTORS] = "constructors",
		[PHASE_MAIN] = "main",	       [PHASE_EXIT] = "exit",
	};

	return names[phase];
}

const char *access_name(enum access access)
{
	static const char *const names[ACCESSES] = { "read", "write", "execute" };

	return names[access];
}

const char *label_part(const struct label *label)
{
	const bool evident = label->object && (label->role == ROLE_FILE || *label->object == '[');

	return label->name ?: label->section ?: evident ? NULL : role_name(label->role);
}
