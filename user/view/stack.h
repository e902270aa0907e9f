/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_STACK_H
#define VIEW_STACK_H

#include "model/stack_report.h"
#include "view/json.h"
#include "view/term.h"

/* Backtraces, or where the report has the frames' contents, drawings. `all` folds nothing. */
void stack_show(struct term *term, const struct stack_report *report, bool all);
void stack_json(struct json *json, const struct stack_report *report);

#endif
