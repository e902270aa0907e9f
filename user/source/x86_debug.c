// SPDX-License-Identifier: GPL-2.0
#include "source/x86_debug.h"

#include <sys/ptrace.h>
#include <sys/user.h>

#define DR_CONTROL 7
/* With the slot's other bits 0, it stops before the instruction at the address is executed. */
#define DR_LOCAL_ENABLE(slot) (UINT64_C(1) << (2 * (slot)))

static bool register_set(pid_t tid, size_t number, uint64_t value)
{
	return !ptrace(PTRACE_POKEUSER, tid,
		       offsetof(struct user, u_debugreg) + number * sizeof(value), value);
}

bool x86_debug_arm(pid_t tid, struct breakpoints *armed, const struct breakpoints *wanted)
{
	uint64_t control = 0;

	if (!memcmp(armed, wanted, sizeof(*armed)))
		return true;
	for (size_t slot = 0; slot < BREAKPOINTS_MAX; slot++) {
		if (!wanted->addresses[slot])
			continue;
		if (!register_set(tid, slot, wanted->addresses[slot]))
			return false;
		control |= DR_LOCAL_ENABLE(slot);
	}
	*armed = *wanted;
	return register_set(tid, DR_CONTROL, control);
}
