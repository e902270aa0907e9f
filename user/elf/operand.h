/* SPDX-License-Identifier: GPL-2.0 */
/* A number on the stack of a DWARF expression, and the arithmetic on it. */
#ifndef ELF_OPERAND_H
#define ELF_OPERAND_H

#include "model/base.h"

enum operand_kind {
	OPERAND_GENERIC, /* as wide as an address, and mostly treated as signed */
	OPERAND_SIGNED,
	OPERAND_UNSIGNED,
	OPERAND_FLOAT,
};

struct operand_type {
	enum operand_kind kind;
	unsigned int bits; /* 1 to 64; for a float, 32 or 64 */
};

struct operand {
	struct operand_type type;
	uint64_t value; /* its bits, with zeros above them */
};

struct operand operand_make(struct operand_type type, uint64_t bits);
/* The same number in another type. */
struct operand operand_convert(struct operand operand, struct operand_type type);
/* For DW_OP_neg, DW_OP_abs and DW_OP_not. */
struct operand operand_change(uint8_t atom, struct operand operand);
/* False if the atom is no operation on two such operands, or it divides by zero. */
bool operand_combine(uint8_t atom, struct operand a, struct operand b, struct operand *result);

#endif
