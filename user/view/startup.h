/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_STARTUP_H
#define VIEW_STARTUP_H

#include "model/startup.h"
#include "view/term.h"

/* Adds to a ladder what lies above main. Unless `all`, long lists are folded. */
void startup_add_rungs(GArray *ladder, const struct startup *startup, bool all);
/* The names of the environment's variables, which the folded rungs leave out. */
void startup_show_names(struct term *term, const struct startup *startup);

#endif
