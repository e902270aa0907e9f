/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_HEAP_H
#define VIEW_HEAP_H

#include "heap/heap.h"
#include "view/json.h"
#include "view/term.h"

/* The verdict, then the detail, which is summed up for a large heap unless `all`. */
void heap_show(struct term *term, const struct space *space, const struct heap *heap, bool all);
void heap_json(struct json *json, const struct space *space, const struct heap *heap);

#endif
