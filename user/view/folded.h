/* SPDX-License-Identifier: GPL-2.0 */
/* Folded stacks, as flame-graph tools read them: "frame;frame;frame weight" on each line. */
#ifndef VIEW_FOLDED_H
#define VIEW_FOLDED_H

#include <stdio.h>

#include "model/event.h"
#include "model/space.h"

/* program;phase;code;memory;cause, weighed in faults. */
struct sink *trace_folded_new(FILE *out);
/* program;role;region;anon or file, weighed in KiB of RSS. */
void space_folded(FILE *out, const struct space *space);

#endif
