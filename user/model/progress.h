/* SPDX-License-Identifier: GPL-2.0 */
/* How far a program has got, told from what it does. Breakpoints add main and what follows. */
#ifndef MODEL_PROGRESS_H
#define MODEL_PROGRESS_H

#include "model/event.h"
#include "model/space.h"

struct progress {
	enum phase phase;
	uint64_t first_ip, entry;
	struct range executable, loader;
	bool glibc; /* the finer phases are those of its loader */
};

/* At an execve, given the new address space and where its first instruction is. */
struct progress progress_begin(const struct space *space, uint64_t first_ip);

/* Each of these gives the phase that the program is in from then on. */
enum phase progress_at_instruction(const struct progress *progress, uint64_t ip);
enum phase progress_before_call(const struct progress *progress, const struct syscall_event *call);
enum phase progress_after_call(const struct progress *progress, const struct syscall_event *call);

#endif
