/* SPDX-License-Identifier: GPL-2.0 */
/* Names every byte of a frame, from the CFI, the DWARF and the function's code. */
#ifndef ELF_FRAME_SLOTS_H
#define ELF_FRAME_SLOTS_H

#include "elf/unwind.h"
#include "model/slot.h"

/* What the slots point at is left to elf/pointee.h. */
struct frame_contents *frame_slots_read(struct unwinder *unwinder,
					const struct backtrace *backtrace, unsigned int index);

#endif
