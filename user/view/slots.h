/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_SLOTS_H
#define VIEW_SLOTS_H

#include "model/backtrace.h"
#include "model/slot.h"

/* Adds one frame to a ladder. Unless `all`, long runs of words with no name are folded. */
void slots_add_rungs(GArray *ladder, const struct backtrace *backtrace, unsigned int index,
		     const struct frame_contents *contents, bool all);

#endif
