/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_WHY_H
#define VIEW_WHY_H

#include "model/crash.h"
#include "view/json.h"
#include "view/term.h"

void why_show(struct term *term, const struct crash *crash);
/* `crash` is NULL if there was none. The status is as from wait(). */
void why_json(struct json *json, pid_t pid, const struct crash *crash, int status);

#endif
