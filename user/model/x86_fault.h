/* SPDX-License-Identifier: GPL-2.0 */
/* What an instruction was trying to do when the CPU refused. */
#ifndef MODEL_X86_FAULT_H
#define MODEL_X86_FAULT_H

#include "model/event.h"
#include "model/x86_instruction.h"

struct attempt {
	bool has_address;
	uint64_t address;
	enum access access; /* ACCESSES if unknown */
	int operand; /* the one that gave the address, or -1 */
};

/* For a page fault, whose address the kernel gives, but not whether it was a read or a write. */
struct attempt x86_attempt_at(const struct instruction *instruction,
			      const struct vmview_registers *registers, uint64_t address);
/*
 * For a protection fault, which comes with no address: the one that is not canonical, or
 * not aligned, if there is one. `target` is where a call, jump or return would lead.
 */
struct attempt x86_attempt_refused(const struct instruction *instruction,
				   const struct vmview_registers *registers, uint64_t target,
				   unsigned int levels);
/* Whether it takes words off the stack, and so cannot be what overflowed it. */
bool x86_pops(const struct instruction *instruction);

#endif
