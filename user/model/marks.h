/* SPDX-License-Identifier: GPL-2.0 */
/* Names many parts at once: one region can hold tens of thousands of malloc's blocks. */
#ifndef MODEL_MARKS_H
#define MODEL_MARKS_H

#include "model/space.h"

enum marks_reach {
	MARKS_ANYWHERE,
	MARKS_ON_ANONYMOUS, /* only bytes that are still anonymous or reserved */
};

GArray *marks_new(void);
/* The name is interned. An empty part is dropped. */
void marks_add(GArray *marks, struct part part);
/* Sorts the marks, and names the bytes of each. Where two overlap, the lower one wins. */
void marks_apply(GArray *marks, struct space *space, enum marks_reach reach);
/* Gives parts the names that the program has given their regions. Their roles stay. */
void marks_from_prctl(struct space *space);

#endif
