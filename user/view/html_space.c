// SPDX-License-Identifier: GPL-2.0
/* The document that html/snapshot.js draws. */
#include "model/outline.h"
#include "view/html.h"
#include "view/picture.h"
#include "view/space_json.h"

/* Pairs of an enum page_kind and a number of pages, which tile the range. */
static void runs_write(struct json *json, const struct space *space, struct range range)
{
	struct page_cursor cursor = pages_begin(space, range);
	struct run run;
	bool more = pages_next(&cursor, &run);

	json_begin_array(json, "runs");
	while (more) {
		const enum page_kind kind = run_kind(&run);
		uint64_t pages = 0;

		for (; more && run_kind(&run) == kind; more = pages_next(&cursor, &run))
			pages += range_pages((struct range){ run.start, run.end });
		json_number(json, NULL, kind);
		json_number(json, NULL, pages);
	}
	json_end(json);
}

static void row_write(struct json *json, const struct space *space, const struct row *row)
{
	const struct region *region = space_region(space, row->first);
	const struct object *object = row_object(space, row);
	g_autoptr(GString) label = g_string_new(NULL);

	label_append(label, region, row->part, row->range);
	json_begin_object(json, NULL);
	json_number(json, "start", row->range.start >> PAGE_BITS);
	json_number(json, "end", row->range.end >> PAGE_BITS);
	html_text(json, "name", label->str);
	html_text(json, "object", object ? object_label(object) : NULL);
	html_text(json, "path", region->path);
	json_string(json, "role", role_name(row->part->role));
	json_string(json, "perms", row->perms);
	json_usage_fields(json, &row->usage);
	runs_write(json, space, row->range);
	json_end(json);
}

void space_html(FILE *out, const struct space *space)
{
	AUTO(html) html = html_new(out);
	struct json *json = html->json;
	const struct vmview_usage total = space_usage(space);
	enum fold fold;
	g_autoptr(GArray) rows = outline_fit(space, UINT_MAX, &fold);

	json_begin_object(json, NULL);
	html_text(json, "program", space->process.comm);
	json_signed(json, "pid", space->process.pid);
	json_number(json, "threads", space->process.threads);
	json_string(json, "machine", x86_machine_name(space->process.word_size));
	json_signed(json, "saved_at", space->saved_at);
	json_begin_array(json, "warnings");
	for (unsigned int i = 0; i < space->notes->len; i++)
		html_text(json, NULL, g_ptr_array_index(space->notes, i));
	json_end(json);
	json_begin_object(json, "total");
	json_number(json, "size", space_size(space));
	json_number(json, "page_tables", space->process.table_bytes);
	json_usage_fields(json, &total);
	json_end(json);
	json_begin_array(json, "regions");
	array_for_each(const struct row, row, rows)
		row_write(json, space, row);
	json_end(json);
	json_end(json);
}
