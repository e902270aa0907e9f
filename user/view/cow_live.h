/* SPDX-License-Identifier: GPL-2.0 */
/* Copy-on-write as it happens, then the code that un-shared memory: two sinks for a trace. */
#ifndef VIEW_COW_LIVE_H
#define VIEW_COW_LIVE_H

#include "model/event.h"
#include "view/term.h"

/* It takes over the terminal. */
struct sink *cow_live_text_new(struct term *term, bool summary_only, bool whole_ranking);
struct sink *cow_live_json_new(FILE *out, bool summary_only);

#endif
