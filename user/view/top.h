/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_TOP_H
#define VIEW_TOP_H

#include "model/census.h"
#include "view/json.h"
#include "view/term.h"

void top_show(struct term *term, const struct census *census, bool by_library);
void top_json(struct json *json, const struct census *census, const char *source);

#endif
