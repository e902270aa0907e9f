/* SPDX-License-Identifier: GPL-2.0 */
/* The arguments and locals of a frame, from DWARF. */
#ifndef ELF_VARIABLES_H
#define ELF_VARIABLES_H

#include "elf/unwind.h"
#include "model/variable.h"

/*
 * The struct variable in scope in a frame: the function's own first, in the order of their
 * declaration, then those of what was inlined. NULL without DWARF. g_array_unref() frees it all.
 */
GArray *variables_read(struct unwinder *unwinder, const struct backtrace *backtrace,
		       unsigned int index);
/* The same without their values, which cost the most. */
GArray *variables_locate(struct unwinder *unwinder, const struct backtrace *backtrace,
			 unsigned int index);

/* The part of it at an offset: "v[2]", "box.corner.y". The caller frees it. */
char *variable_member(const struct variable *variable, uint64_t offset);
/*
 * For a pointer: what lies `offset` bytes into what it points at, as the source would spell
 * it after the pointer's name: "->next", "->at.x", "[3]", or "" for all of *p. The caller
 * frees it. NULL if that is not known.
 */
char *variable_pointee_member(const struct variable *variable, uint64_t offset);

#endif
