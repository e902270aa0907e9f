// SPDX-License-Identifier: GPL-2.0
#include "model/progress.h"

static bool holds(struct range range, uint64_t address)
{
	return address >= range.start && address < range.end;
}

struct progress progress_begin(const struct space *space, uint64_t first_ip)
{
	struct progress progress = { PHASE_EXECVE, first_ip, .entry = space->process.entry };

	for (unsigned int i = 0; i < space->objects->len; i++) {
		const struct object *object = space_object(space, i);

		if (object->kind == OBJECT_EXECUTABLE) {
			progress.executable = (struct range){ object->start, object->end };
		} else if (object->kind == OBJECT_INTERPRETER) {
			progress.loader = (struct range){ object->start, object->end };
			progress.glibc = g_str_has_prefix(object->name, "ld-linux");
		}
	}
	return progress;
}

/* The first instruction of a program nearly always faults, since its page is not mapped yet. */
enum phase progress_at_instruction(const struct progress *progress, uint64_t ip)
{
	const enum phase phase = progress->phase;

	if (phase == PHASE_RUNNING || phase >= PHASE_ENTRY)
		return phase;
	if (ip == progress->entry ||
	    (phase == PHASE_INITIALISERS && holds(progress->executable, ip)))
		return PHASE_ENTRY;
	return MAX(phase, PHASE_LOADER);
}

static bool is_one_of(const struct syscall_event *call, const char *first, const char *second)
{
	return g_str_equal(call->name, first) || g_str_equal(call->name, second);
}

enum phase progress_before_call(const struct progress *progress, const struct syscall_event *call)
{
	if (progress->phase == PHASE_LOADER && progress->glibc &&
	    is_one_of(call, "access", "openat"))
		return PHASE_LIBRARIES;
	if (!call->returned && g_str_equal(call->name, "exit_group"))
		return PHASE_EXIT;
	return progress->phase;
}

/* The loader sets up TLS once all is mapped, and locks its own RELRO last of all. */
enum phase progress_after_call(const struct progress *progress, const struct syscall_event *call)
{
	switch (progress->phase) {
	case PHASE_EXECVE:
		return progress_at_instruction(progress, progress->first_ip);
	case PHASE_LIBRARIES:
		return is_one_of(call, "arch_prctl", "set_thread_area") ? PHASE_RELOCATE :
									  PHASE_LIBRARIES;
	case PHASE_RELOCATE:
		return g_str_equal(call->name, "mprotect") &&
				       holds(progress->loader, call->args[0]) ?
			       PHASE_INITIALISERS :
			       PHASE_RELOCATE;
	default:
		return progress->phase;
	}
}
