/* SPDX-License-Identifier: GPL-2.0 */
/*
 * libelf and libdw read a table whole, however large it claims to be, and a sparse or compressed
 * file makes any size cheap to claim. So the claims are checked before either library acts on them.
 */
#ifndef ELF_BOUNDS_H
#define ELF_BOUNDS_H

#include <gelf.h>

#include "model/base.h"

/* As elf_begin(), but NULL with EFBIG for a file past the limits. Other failures set no error. */
Elf *bounds_begin(int fd, GError **error);
/* Whether DWARF's string sections end in a NUL, as libdw assumes. Ask once they are unpacked. */
bool bounds_strings_end(Elf *elf);

#endif
