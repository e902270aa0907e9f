// SPDX-License-Identifier: GPL-2.0
#include "elf/operand.h"

#include <dwarf.h>

/* Holds each kind of operand exactly. */
typedef long double number;

union floating {
	uint64_t bits;
	float single;
	double twice;
};

struct operand operand_make(struct operand_type type, uint64_t bits)
{
	return (struct operand){ type, bits & (UINT64_MAX >> (64 - type.bits)) };
}

static number number_of(struct operand operand)
{
	const union floating floating = { operand.value };

	if (operand.type.kind == OPERAND_FLOAT)
		return operand.type.bits == 32 ? floating.single : floating.twice;
	if (operand.type.kind == OPERAND_UNSIGNED)
		return operand.value;
	return sign_extend_bits(operand.value, operand.type.bits);
}

static struct operand from_number(struct operand_type type, number value)
{
	union floating result = { 0 };

	if (type.kind == OPERAND_FLOAT && type.bits == 32)
		result.single = (float)value;
	else if (type.kind == OPERAND_FLOAT)
		result.twice = (double)value;
	else if (value >= INT64_MIN && value <= UINT64_MAX)
		result.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
	return operand_make(type, result.bits);
}

struct operand operand_convert(struct operand operand, struct operand_type type)
{
	if (operand.type.kind == OPERAND_GENERIC)
		operand.type.kind = OPERAND_UNSIGNED;
	return from_number(type, number_of(operand));
}

struct operand operand_change(uint8_t atom, struct operand operand)
{
	if (atom == DW_OP_not)
		return operand_make(operand.type, ~operand.value);
	if (atom == DW_OP_abs && number_of(operand) >= 0)
		return operand;
	if (operand.type.kind == OPERAND_FLOAT)
		return from_number(operand.type, -number_of(operand));
	return operand_make(operand.type, -operand.value);
}

/* clang-format off */
static bool combine_bits(uint8_t atom, uint64_t a, uint64_t b, unsigned int bits, uint64_t *result)
{
	switch (atom) {
	case DW_OP_plus:	*result = a + b; break;
	case DW_OP_minus:	*result = a - b; break;
	case DW_OP_mul:		*result = a * b; break;
	case DW_OP_and:		*result = a & b; break;
	case DW_OP_or:		*result = a | b; break;
	case DW_OP_xor:		*result = a ^ b; break;
	case DW_OP_shl:		*result = b < bits ? a << b : 0; break;
	case DW_OP_shr:		*result = b < bits ? a >> b : 0; break;
	case DW_OP_shra:	*result = (uint64_t)(sign_extend_bits(a, bits) >> MIN(b, 63)); break;
	default:		return false;
	}
	return true;
}

static bool combine_numbers(uint8_t atom, number a, number b, number *result)
{
	switch (atom) {
	case DW_OP_plus:	*result = a + b; break;
	case DW_OP_minus:	*result = a - b; break;
	case DW_OP_mul:		*result = a * b; break;
	case DW_OP_div:		*result = a / b; return b != 0;
	case DW_OP_eq:		*result = a == b; break;
	case DW_OP_ne:		*result = a != b; break;
	case DW_OP_lt:		*result = a < b; break;
	case DW_OP_le:		*result = a <= b; break;
	case DW_OP_gt:		*result = a > b; break;
	case DW_OP_ge:		*result = a >= b; break;
	default:		return false;
	}
	return true;
}
/* clang-format on */

static uint64_t remainder_of(struct operand a, struct operand b)
{
	const int64_t divisor = sign_extend_bits(b.value, b.type.bits);

	if (a.type.kind != OPERAND_SIGNED)
		return a.value % b.value;
	return divisor == -1 ? 0 : (uint64_t)(sign_extend_bits(a.value, a.type.bits) % divisor);
}

bool operand_combine(uint8_t atom, struct operand a, struct operand b, struct operand *result)
{
	const bool is_whole = a.type.kind != OPERAND_FLOAT;
	const bool compares = atom >= DW_OP_eq && atom <= DW_OP_ne;
	uint64_t bits;
	number value;

	if (is_whole && combine_bits(atom, a.value, b.value, a.type.bits, &bits))
		*result = operand_make(a.type, bits);
	else if (is_whole && atom == DW_OP_mod && b.value)
		*result = operand_make(a.type, remainder_of(a, b));
	else if (combine_numbers(atom, number_of(a), number_of(b), &value))
		*result = from_number(
			compares ? (struct operand_type){ OPERAND_GENERIC, a.type.bits } : a.type,
			value);
	else
		return false;
	return true;
}
