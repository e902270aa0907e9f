/* SPDX-License-Identifier: GPL-2.0 */
/* A report as one web page: the files of view/html/, and a JSON document for them to draw. */
#ifndef VIEW_HTML_H
#define VIEW_HTML_H

#include "model/event.h"
#include "model/space.h"
#include "view/json.h"

struct sink *trace_html_new(FILE *out);
void space_html(FILE *out, const struct space *space);

/* For those two: the document goes to `json`, and html_free() ends the page. */
struct html {
	struct json *json;
	FILE *data;
};

struct html *html_new(FILE *out);
void html_free(struct html *html);
DEFINE_CLEANUP(html)

/* A string from a target, spelled as on a terminal; null for NULL. */
void html_text(struct json *json, const char *key, const char *text);

#endif
