/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF expressions: the small programs that say where a register or a variable is kept. */
#ifndef ELF_EXPRESSION_H
#define ELF_EXPRESSION_H

#include "elf/operand.h"
#include "elf/unwind.h"

struct expression {
	Dwarf_Op *ops;
	size_t count;
};

enum location_kind {
	LOCATION_LOST, /* it needs a register or memory whose value is not known */
	LOCATION_UNSUPPORTED,
	LOCATION_MEMORY,
	LOCATION_REGISTER,
	LOCATION_VALUE,
};

struct location {
	enum location_kind kind;
	uint64_t value; /* an address, a register's number, or the value itself */
};

struct evaluation {
	struct unwinder *unwinder;
	const struct backtrace *backtrace;
	const struct frame *frame;
	uint64_t frame_base; /* or UNKNOWN */
	Dwarf_Attribute *attribute; /* that holds the expression; NULL in the CFI */
	/* What a register held when the function was entered. May be NULL. */
	bool (*entry_value)(const struct evaluation *evaluation, uint64_t number, uint64_t *value);
};

/* For an expression in one piece. */
struct location expression_locate(const struct evaluation *evaluation,
				  struct expression expression);
/* For one that gives a number, not a place. */
bool expression_compute(const struct evaluation *evaluation, struct expression expression,
			uint64_t *value);
/* The register that the expression names, if that is all it does; else UNKNOWN. */
uint64_t expression_register(struct expression expression);

#endif
