/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_DIFF_H
#define VIEW_DIFF_H

#include "model/changes.h"
#include "view/json.h"
#include "view/term.h"

void diff_show(struct term *term, const struct changes *changes);
void diff_json(struct json *json, const struct changes *changes);

#endif
