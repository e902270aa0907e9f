/* SPDX-License-Identifier: GPL-2.0 */
/* One decoded instruction, and what it makes of given registers. */
#ifndef MODEL_X86_INSTRUCTION_H
#define MODEL_X86_INSTRUCTION_H

#include "model/x86_calls.h"

#define OPERANDS_MAX 4

enum instruction_class {
	CLASS_ARITHMETIC,
	CLASS_TRANSFER,
	CLASS_LOGIC,
	CLASS_BRANCH, /* conditional */
	CLASS_JUMP, /* calls and returns too */
	CLASS_SYSTEM,
	CLASS_OTHER,
};

/* In the order of their bytes. */
enum field {
	FIELD_PREFIX,
	FIELD_REX,
	FIELD_VEX, /* or EVEX */
	FIELD_OPCODE,
	FIELD_MODRM,
	FIELD_SIB,
	FIELD_DISPLACEMENT,
	FIELD_IMMEDIATE,
	FIELD_COUNT,
};

enum operand_kind {
	OPERAND_NONE,
	OPERAND_REGISTER,
	OPERAND_IMMEDIATE,
	OPERAND_MEMORY,
};

struct operand {
	enum operand_kind kind;
	unsigned int size; /* bytes */
	const char *base; /* a register operand's name too; each name may be NULL */
	const char *index, *segment;
	int scale;
	int64_t number; /* the immediate, or the displacement */
};

struct instruction {
	uint64_t address;
	unsigned int word_size;
	unsigned int size; /* 0 if even that is unknown */
	uint8_t bytes[X86_INSTRUCTION_MAX];
	uint8_t field_sizes[FIELD_COUNT];
	const char *name; /* "movsb", without "rep"; interned; "" if it could not be decoded */
	char text[96]; /* "mov eax,[rbp-4]" */
	struct operand operands[OPERANDS_MAX]; /* in Intel's order: the destination first */
};

/*
 * Sets field_sizes from the first `available` bytes, given where the ModRM byte is (0 for none).
 * With no size, it works that out if the encoding is one of the regular ones, VEX and EVEX.
 */
void instruction_split(struct instruction *instruction, unsigned int modrm_offset,
		       size_t available);
const char *field_name(enum field field);

enum instruction_class instruction_class(const struct instruction *instruction);
const char *instruction_class_name(enum instruction_class class);
/* Whether its name is among the words, which may end in '*': "push call cmov*". */
bool instruction_is(const struct instruction *instruction, const char *names);
bool instruction_is_syscall(const struct instruction *instruction);
/* Where a call, jump or branch leads, if the instruction itself says; else UNKNOWN. */
uint64_t instruction_target(const struct instruction *instruction);
/* False for lea and nop, whose brackets touch nothing. */
bool instruction_touches(const struct instruction *instruction, unsigned int operand);
bool instruction_writes(const struct instruction *instruction, unsigned int operand);

/* The DWARF number of the general register that "eax", "ah" or "r8d" is part of, or -1. */
int x86_register_number(const char *name, unsigned int word_size);
/* False if there is no such general register. */
bool x86_register_read(const struct vmview_registers *registers, const char *name, uint64_t *value);
/* Where a memory operand is, before the instruction runs. False for a vector of addresses. */
bool operand_address(const struct instruction *instruction, const struct operand *operand,
		     const struct vmview_registers *registers, uint64_t *address);

static inline uint64_t bytes_mask(unsigned int size)
{
	return size < sizeof(uint64_t) ? (UINT64_C(1) << 8 * size) - 1 : UINT64_MAX;
}

static inline int64_t sign_extend(uint64_t value, unsigned int size)
{
	return sign_extend_bits(value, CHAR_BIT * CLAMP(size, 1, sizeof(value)));
}

#endif
