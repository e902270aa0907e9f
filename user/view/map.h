/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_MAP_H
#define VIEW_MAP_H

#include "model/space.h"
#include "view/term.h"

/* Draws the address space, folded to about a screen unless `all`. */
void map_show(struct term *term, const struct space *space, bool all);

#endif
