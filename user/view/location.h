/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_LOCATION_H
#define VIEW_LOCATION_H

#include "model/location.h"
#include "view/json.h"
#include "view/term.h"

/* "sum+4", "libc+0x2724a", or the bare address. The caller frees it. */
char *location_words(const struct location *location);
/* A whole line, "demo.c:12  return x + y;", or nothing if the line is not known. */
void location_show_source(struct term *term, unsigned int indent, const struct location *location);
/* Fields of the object that is open: pc, object, function, offset, file, line and source. */
void location_json(struct json *json, const struct location *location);

#endif
