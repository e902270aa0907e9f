/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_PAGES_H
#define VIEW_PAGES_H

#include "model/space.h"
#include "view/term.h"

/* A grid and a list for each stretch: a struct range inside one region. `all` cuts no list short.
 */
void pages_show(struct term *term, const struct space *space, const GArray *stretches, bool all);

/* A run's state in a few words. */
const char *run_words(const struct run *run);

#endif
