// SPDX-License-Identifier: GPL-2.0
#include "view/doctor.h"

#define DETAIL_COLUMN 18

void doctor_show(struct term *term, const struct check *checks, size_t count)
{
	for (const struct check *check = checks; check < checks + count; check++) {
		term_styled(term, check->ok ? STYLE_GREEN : STYLE_RED,
			    check->ok ? " ok  " : " NO  ");
		term_put(term, check->name);
		term_paragraph(term, DETAIL_COLUMN, "%s", check->detail);
	}
}

void doctor_json(struct json *json, const struct check *checks, size_t count)
{
	json_begin_object(json, NULL);
	json_number(json, "schema", JSON_SCHEMA);
	json_begin_array(json, "checks");
	for (const struct check *check = checks; check < checks + count; check++) {
		json_begin_object(json, NULL);
		json_string(json, "name", check->name);
		json_boolean(json, "ok", check->ok);
		json_string(json, "detail", check->detail);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}
