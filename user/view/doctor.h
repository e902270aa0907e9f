/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_DOCTOR_H
#define VIEW_DOCTOR_H

#include "view/json.h"
#include "view/term.h"

struct check {
	const char *name;
	bool ok;
	const char *detail; /* with the remedy in brackets */
};

void doctor_show(struct term *term, const struct check *checks, size_t count);
void doctor_json(struct json *json, const struct check *checks, size_t count);

#endif
