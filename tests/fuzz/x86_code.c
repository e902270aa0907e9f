// SPDX-License-Identifier: GPL-2.0
/* An input is machine code, taken as both 64-bit and 32-bit. */
#include "elf/x86_disassembler.h"
#include "elf/x86_link.h"
#include "fuzz.h"
#include "model/x86_condition.h"
#include "model/x86_fault.h"
#include "model/x86_registers.h"
#include "view/step.h"

#define ADDRESS 0x401000

static void explain(const struct instruction *instruction, const struct vmview_registers *registers)
{
	const struct comparison comparison = { instruction->operands[0].size, registers->ax,
					       registers->bx };
	unsigned int size = 0;
	uint64_t address;
	bool holds;

	for (enum field field = 0; field < FIELD_COUNT; field++) {
		size += instruction->field_sizes[field];
		step_format_bytes(instruction, field);
	}
	fuzz_require(!size || size == instruction->size);
	step_format_bytes(instruction, FIELD_COUNT);
	instruction_class_name(instruction_class(instruction));
	for (unsigned int i = 0; i < OPERANDS_MAX; i++)
		if (instruction_touches(instruction, i) &&
		    operand_address(instruction, &instruction->operands[i], registers, &address))
			x86_attempt_at(instruction, registers, address);
	x86_attempt_refused(instruction, registers, registers->cx, 4);
	g_free(x86_condition_explain(instruction, registers, &comparison, &holds));
}

static void decode(struct input code, unsigned int word_size)
{
	struct vmview_registers registers;
	struct instruction instruction;

	for (size_t i = 0; i < sizeof(registers); i++)
		((uint8_t *)&registers)[i] = code.bytes[i % code.size];
	registers.cs = word_size == 4 ? X86_USER32_CS : 0;
	disassemble(code.bytes, code.size, ADDRESS, word_size, &instruction);
	fuzz_require(instruction.size <= MIN(code.size, X86_INSTRUCTION_MAX));
	explain(&instruction, &registers);
	fuzz_require(x86_frame_setup_size(code.bytes, code.size) <= code.size);
	x86_stub_decode(&(struct stub){ .start = ADDRESS }, code.bytes, code.size, word_size, MIB);
}

static void code_prepare(void)
{
	fuzz_require(disassembler_load(NULL));
}

static void code_take(struct input input)
{
	for (; input.size; input.bytes++, input.size--) {
		decode(input, 8);
		decode(input, 4);
	}
}

const struct fuzz_target code_target = { "code", code_prepare, code_take };
