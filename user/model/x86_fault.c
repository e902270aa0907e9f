// SPDX-License-Identifier: GPL-2.0
#include "model/x86_fault.h"

#include "model/x86.h"

/* Capstone gives a small size for the instructions that save every register. */
#define SAVE_AREA_MAX (16 * KIB)

static const struct attempt no_attempt = { .access = ACCESSES, .operand = -1 };

bool x86_pops(const struct instruction *instruction)
{
	return instruction_is(instruction, "pop popf* popa* ret* leave");
}

static struct attempt operand_attempt(const struct instruction *instruction,
				      const struct vmview_registers *registers, unsigned int index)
{
	struct attempt attempt = { .operand = (int)index };

	attempt.access = instruction_writes(instruction, index) ? ACCESS_WRITE : ACCESS_READ;
	attempt.has_address = instruction_touches(instruction, index) &&
			      operand_address(instruction, &instruction->operands[index], registers,
					      &attempt.address);
	return attempt;
}

static struct attempt stack_attempt(const struct instruction *instruction,
				    const struct vmview_registers *registers)
{
	if (instruction_is(instruction, "push* call enter"))
		return (struct attempt){ true, registers->sp - instruction->word_size, ACCESS_WRITE,
					 -1 };
	if (x86_pops(instruction))
		return (struct attempt){ true,
					 instruction_is(instruction, "leave") ? registers->bp :
										registers->sp,
					 ACCESS_READ, -1 };
	return no_attempt;
}

struct attempt x86_attempt_at(const struct instruction *instruction,
			      const struct vmview_registers *registers, uint64_t address)
{
	struct attempt attempt = stack_attempt(instruction, registers);

	for (unsigned int i = 0; i < OPERANDS_MAX; i++) {
		const struct attempt by_operand = operand_attempt(instruction, registers, i);
		const uint64_t size =
			instruction_is(instruction, "xsave* xrstor* fxsave* fxrstor*") ?
				SAVE_AREA_MAX :
				instruction->operands[i].size;

		if (by_operand.has_address && address - by_operand.address < size)
			attempt = by_operand;
	}
	attempt.has_address = true;
	attempt.address = address;
	return attempt;
}

struct attempt x86_attempt_refused(const struct instruction *instruction,
				   const struct vmview_registers *registers, uint64_t target,
				   unsigned int levels)
{
	const struct attempt on_stack = stack_attempt(instruction, registers);
	struct attempt misaligned = no_attempt;

	for (unsigned int i = 0; i < OPERANDS_MAX; i++) {
		const struct attempt attempt = operand_attempt(instruction, registers, i);
		const unsigned int size = instruction->operands[i].size;

		if (attempt.has_address && !x86_is_canonical(attempt.address, levels))
			return attempt;
		if (attempt.has_address && size >= 16 && attempt.address % size)
			misaligned = attempt;
	}
	if (on_stack.has_address && !x86_is_canonical(on_stack.address, levels))
		return on_stack;
	if (instruction_class(instruction) == CLASS_JUMP && !x86_is_canonical(target, levels))
		return (struct attempt){ true, target, ACCESS_EXECUTE, -1 };
	return misaligned;
}
