/* SPDX-License-Identifier: GPL-2.0 */
/* Why a conditional instruction does what it does. */
#ifndef MODEL_X86_CONDITION_H
#define MODEL_X86_CONDITION_H

#include "model/x86_instruction.h"

/* The operands of the cmp that set the flags; a test of a register with itself is one with 0. */
struct comparison {
	unsigned int size; /* 0 if the flags came from anything else */
	uint64_t left, right;
};

/*
 * For a branch, a cmov or a set: whether its condition holds, and in words why. The caller
 * frees them. NULL for any other instruction.
 */
char *x86_condition_explain(const struct instruction *instruction,
			    const struct vmview_registers *registers,
			    const struct comparison *comparison, bool *holds);
/* Whether the instruction is known to leave the flags alone. */
bool x86_keeps_flags(const struct instruction *instruction);

#endif
