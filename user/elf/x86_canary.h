/* SPDX-License-Identifier: GPL-2.0 */
/* Where a function keeps its stack canary. DWARF does not say, so its code has to. */
#ifndef ELF_X86_CANARY_H
#define ELF_X86_CANARY_H

#include "model/backtrace.h"

/* The address of the frame's canary; UNKNOWN if it has none, or none yet. */
uint64_t x86_canary_address(const struct frame *frame);

#endif
