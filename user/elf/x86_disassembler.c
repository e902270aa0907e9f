// SPDX-License-Identifier: GPL-2.0
#include "elf/x86_disassembler.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <errno.h>

#include "elf/code.h"
#include "elf/place_words.h"

/* Structures differ between major versions, so only the one compiled against will do. */
#define CAPSTONE_LIBRARY "libcapstone.so." G_STRINGIFY(CS_API_MAJOR)
#define LOAD(library, function) (capstone.function = dlsym(library, #function))

static struct {
	typeof(&cs_open) cs_open;
	typeof(&cs_option) cs_option;
	typeof(&cs_malloc) cs_malloc;
	typeof(&cs_disasm_iter) cs_disasm_iter;
	typeof(&cs_reg_name) cs_reg_name;
	csh handle;
	cs_insn *decoded;
	const char *failure;
} capstone;

bool disassembler_load(GError **error)
{
	if (!capstone.decoded && !capstone.failure) {
		void *library = dlopen(CAPSTONE_LIBRARY, RTLD_LAZY);

		if (library && LOAD(library, cs_open) && LOAD(library, cs_option) &&
		    LOAD(library, cs_malloc) && LOAD(library, cs_disasm_iter) &&
		    LOAD(library, cs_reg_name) &&
		    !capstone.cs_open(CS_ARCH_X86, CS_MODE_64, &capstone.handle) &&
		    !capstone.cs_option(capstone.handle, CS_OPT_DETAIL, CS_OPT_ON))
			capstone.decoded = capstone.cs_malloc(capstone.handle);
		if (!capstone.decoded)
			capstone.failure = intern(dlerror() ?: "it does not support x86");
	}
	return capstone.decoded ||
	       fail(error, ENOENT,
		    "cannot disassemble without Capstone (%s); install libcapstone%d",
		    capstone.failure, CS_API_MAJOR);
}

static const char *register_name(x86_reg number)
{
	return number ? capstone.cs_reg_name(capstone.handle, number) : NULL;
}

static struct operand operand_convert(const cs_x86_op *operand)
{
	switch (operand->type) {
	case X86_OP_REG:
		return (struct operand){ OPERAND_REGISTER, operand->size,
					 .base = register_name(operand->reg) };
	case X86_OP_IMM:
		return (struct operand){ OPERAND_IMMEDIATE, operand->size, .number = operand->imm };
	case X86_OP_MEM:
		return (struct operand){ OPERAND_MEMORY,
					 operand->size,
					 register_name(operand->mem.base),
					 register_name(operand->mem.index),
					 register_name(operand->mem.segment),
					 operand->mem.scale,
					 operand->mem.disp };
	default:
		return (struct operand){ 0 };
	}
}

/* "mov eax,[rbp-4]" for "mov eax, dword ptr [rbp - 4]": the register gives the size. */
static void text_condense(struct instruction *instruction, const cs_insn *decoded)
{
	const struct operand *first = &instruction->operands[0], *second = first + 1;
	const bool size_is_plain =
		instruction_is(instruction, "call jmp") ||
		(first->size == second->size &&
		 (first->kind == OPERAND_REGISTER || second->kind == OPERAND_REGISTER));
	g_auto(GStrv) words = g_strsplit(decoded->op_str, " ", -1);
	g_autoptr(GString) text = g_string_new(decoded->mnemonic);

	g_string_append(text, *words ? " " : "");
	for (char **word = words; *word; word++) {
		if (g_str_equal(*word, "ptr"))
			g_string_append(text, size_is_plain ? "" : " ");
		else if (!size_is_plain || g_strcmp0(word[1], "ptr"))
			g_string_append(text, *word);
	}
	g_strlcpy(instruction->text, text->str, sizeof(instruction->text));
}

static void instruction_convert(struct instruction *instruction, const cs_insn *decoded)
{
	const cs_x86 *detail = &decoded->detail->x86;
	const char *space = strrchr(decoded->mnemonic, ' ');

	instruction->size = decoded->size;
	instruction->name = intern(space ? space + 1 : decoded->mnemonic);
	for (unsigned int i = 0; i < MIN(detail->op_count, OPERANDS_MAX); i++)
		instruction->operands[i] = operand_convert(&detail->operands[i]);
	text_condense(instruction, decoded);
}

bool disassemble(const uint8_t *code, size_t size, uint64_t address, unsigned int word_size,
		 struct instruction *instruction)
{
	const size_t available = MIN(size, X86_INSTRUCTION_MAX);
	bool known = disassembler_load(NULL);

	*instruction = (struct instruction){ address, word_size, .name = "",
					     .text = "(not known to Capstone)" };
	memcpy(instruction->bytes, code, available);
	if (!available || !known) {
		g_strlcpy(instruction->text, known ? "(unreadable)" : "(Capstone is not installed)",
			  sizeof(instruction->text));
		return false;
	}
	capstone.cs_option(capstone.handle, CS_OPT_MODE, word_size == 4 ? CS_MODE_32 : CS_MODE_64);
	known = capstone.cs_disasm_iter(capstone.handle, &code, &size, &address, capstone.decoded);
	if (known)
		instruction_convert(instruction, capstone.decoded);
	instruction_split(instruction,
			  known ? capstone.decoded->detail->x86.encoding.modrm_offset : 0,
			  available);
	return known;
}

bool disassemble_at(const struct space *space, memory_reader *read, void *context, uint64_t address,
		    struct instruction *instruction)
{
	const struct region *region = space_region_at(space, address);
	uint8_t code[X86_INSTRUCTION_MAX];
	size_t size = read(context, address, code, sizeof(code));
	g_autofree char *target = NULL;

	if (size < sizeof(code) && region && region->object)
		size += code_read(region->object, address + size, code + size, sizeof(code) - size);
	if (!disassemble(code, size, address, space->process.word_size, instruction))
		return false;
	target = place_words(space, instruction_target(instruction));
	if (target && space_region_at(space, instruction_target(instruction))->object) {
		char *operand = strrchr(instruction->text, ' ') + 1;

		g_strlcpy(operand, target,
			  sizeof(instruction->text) - (size_t)(operand - instruction->text));
	}
	return true;
}
