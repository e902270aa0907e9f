/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_FRAME_SLOTS_H
#define VIEW_FRAME_SLOTS_H

#include "model/backtrace.h"
#include "model/slot.h"

/* Adds one frame to a ladder. Unless `all`, long runs of words with no name are folded. */
void frame_slots_add_rungs(GArray *ladder, const struct backtrace *backtrace, unsigned int index,
			   const struct frame_contents *contents, bool all);

#endif
