/* SPDX-License-Identifier: GPL-2.0 */
/* The CPU's debug registers, which stop a thread at an address without a byte of code changed. */
#ifndef SOURCE_X86_DEBUG_H
#define SOURCE_X86_DEBUG_H

#include "model/base.h"

#define BREAKPOINTS_MAX 4
/* The trap and resume flags: a tracer's doing, not the program's. */
#define X86_DEBUG_FLAGS (UINT64_C(1) << 8 | UINT64_C(1) << 16)

struct breakpoints {
	uint64_t addresses[BREAKPOINTS_MAX]; /* 0 for none */
};

/* Takes a ptrace-stopped thread from `armed` to `wanted`. On failure errno says why. */
bool x86_debug_arm(pid_t tid, struct breakpoints *armed, const struct breakpoints *wanted);

#endif
