/* SPDX-License-Identifier: GPL-2.0 */
/* The code that a signal handler returns to. musl's has no CFI, nor has a recent vDSO's. */
#ifndef ELF_X86_SIGRETURN_H
#define ELF_X86_SIGRETURN_H

#include "elf/cfi.h"

/* If that code begins at this address, fills in the row that it should have had. */
bool x86_sigreturn_row(const struct object *object, uint64_t address, struct cfi_row *row);

#endif
