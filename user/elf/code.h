/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ELF_CODE_H
#define ELF_CODE_H

#include "elf/debuginfo.h"

/*
 * Copies an object's bytes at a run-time address from its file, for code whose page is not
 * in RAM yet. Returns how many there were, up to the end of the segment.
 */
size_t code_read(const struct object *object, uint64_t address, void *buffer, size_t size);

/* Where a unit was compiled, which is what its files' paths start from; or NULL. */
const char *code_unit_directory(Dwarf_Die *unit);
/* The line at a run-time address, with a path that can be opened. The path is interned. */
struct source_line code_line_at(const struct object *object, uint64_t address);

#endif
