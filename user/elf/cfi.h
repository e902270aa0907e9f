/* SPDX-License-Identifier: GPL-2.0 */
/* Call frame information: at each instruction, how to get the caller's registers back. */
#ifndef ELF_CFI_H
#define ELF_CFI_H

#include "elf/expression.h"

struct cfi_row {
	bool is_signal_frame;
	bool is_outermost;
	struct expression cfa;
	struct expression rules[REGISTERS_MAX]; /* empty where the function has saved nothing */

	/* What the expressions point into. */
	Dwarf_Frame *frame;
	Dwarf_Op storage[REGISTERS_MAX][3];
};

/* NULL if there is none for this address of the process. */
struct cfi_row *cfi_row_new(const struct object *object, uint64_t address, enum debug_reach reach);
void cfi_row_free(struct cfi_row *row);
DEFINE_CLEANUP(cfi_row)

/* From the stack pointer to just above the return address; 0 unless that is a constant. */
uint64_t cfi_frame_size(const struct object *object, uint64_t address);
/* For an address that has a row: where its function begins, even with no symbols; or UNKNOWN. */
uint64_t cfi_function_start(const struct object *object, uint64_t address);
void cfi_forget(const struct image *image);

#endif
