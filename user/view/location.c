// SPDX-License-Identifier: GPL-2.0
#include "view/location.h"

#include "view/json_fields.h"

char *location_words(const struct location *location)
{
	if (location->function)
		return g_strdup_printf("%s+%" PRIu64, location->function, location->offset);
	if (location->object)
		return g_strdup_printf("%s+0x%" PRIx64, location->object, location->offset);
	return g_strdup_printf("%#" PRIx64, location->address);
}

void location_show_source(struct term *term, unsigned int indent, const struct location *location)
{
	if (!location->source.file)
		return;
	term_goto(term, indent);
	term_style(term, STYLE_CYAN);
	term_printf(term, "%s:%d  ", path_last_part(location->source.file), location->source.line);
	term_style(term, location->text ? STYLE_BOLD : STYLE_DIM);
	if (!location->text)
		term_printf(term, "(no source: %s)", location->why_no_text);
	else if (term->column < term->width)
		term_left(term, location->text, term->width - term->column);
	term_newline(term);
}

void location_json(struct json *json, const struct location *location)
{
	json_word(json, "pc", location->address);
	json_string(json, "object", location->object);
	json_string(json, "function", location->function);
	json_number(json, "offset", location->function ? location->offset : UNKNOWN);
	json_source_fields(json, location->source.file, location->source.line);
	json_string(json, "source", location->text);
}
