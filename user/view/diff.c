// SPDX-License-Identifier: GPL-2.0
#include "view/diff.h"

#include "model/outline.h"
#include "view/picture.h"
#include "view/space_json.h"

#define INDENT 9
#define FIGURES_INDENT (INDENT + 2)

static uint64_t changed_pages(const struct changes *changes, const uint64_t pages[CHANGES],
			      enum change change)
{
	return change == CHANGE_COPIED && !changes->frames_known ? UNKNOWN : pages[change];
}

static void append_size(GString *text, const char *name, uint64_t before, uint64_t after)
{
	if (before != after)
		g_string_append_printf(text, "%s %s → %s (%c%s); ", name, format_size(before).text,
				       format_size(after).text, after > before ? '+' : '-',
				       format_size(MAX(before, after) - MIN(before, after)).text);
}

/* Ends the list that append_size() began, and shows it. */
static void show_figures(struct term *term, unsigned int indent, GString *text,
			 const uint64_t pages[CHANGES])
{
	static const char *const words[CHANGES] = {
		[CHANGE_RESIDENT] = "became resident", [CHANGE_COPIED] = "copied",
		[CHANGE_SWAPPED] = "swapped out",      [CHANGE_SWAPPED_IN] = "swapped in",
		[CHANGE_RELEASED] = "released",
	};

	for (enum change change = CHANGE_RESIDENT; change < CHANGES; change++)
		if (pages[change])
			g_string_append_printf(text, "%s page%s %s; ",
					       format_count(pages[change]).text,
					       plural(pages[change]), words[change]);
	if (text->len)
		term_paragraph(term, indent, "%.*s", (int)(text->len - strlen("; ")), text->str);
}

static const struct region *row_region(const struct region_change *row)
{
	return row->after ?: row->before;
}

static void show_title(struct term *term, const struct region_change *row, const struct row *extent,
		       const char *role, const char *label)
{
	term_put(term, " ");
	term_styled(term,
		    !row->before ? STYLE_GREEN :
		    !row->after	 ? STYLE_RED :
				   STYLE_YELLOW,
		    region_change_name(row));
	term_goto(term, INDENT);
	term_printf(term, "%12" PRIx64 " %-4s %5s %-6s ", extent->range.start, extent->perms,
		    format_size(extent->size).text, role);
	term_left(term, label, term->width - MIN(term->column, term->width));
	term_newline(term);
}

static void show_region(struct term *term, const struct changes *changes,
			const struct region_change *row)
{
	const struct space *space = row->after ? changes->after : changes->before;
	const struct region *region = row_region(row);
	const struct row whole = outline_region(space, space_region_index(space, region->start));
	g_autoptr(GString) text = g_string_new(NULL);

	label_append(text, region, whole.part, whole.range);
	show_title(term, row, &whole, role_name(region->role), text->str);
	g_string_truncate(text, 0);
	if (row->before && row->after) {
		if (region_perms(row->before) != whole.perms)
			g_string_printf(text, "%s → %s; ", region_perms(row->before), whole.perms);
		append_size(text, "size", row->before->end - row->before->start, whole.size);
		append_size(text, "RSS", row->before->usage.rss, region->usage.rss);
	}
	show_figures(term, FIGURES_INDENT, text, row->pages);
}

/* How many of the rows below `end` are one whole library that came or went; else 0. */
static unsigned int library_rows(const struct region_change *rows, unsigned int end)
{
	const struct region_change *top = &rows[end - 1];
	const struct object *object = row_region(top)->object;
	unsigned int first = end - 1;

	if (!object || object->kind != OBJECT_LIBRARY || (top->before && top->after) ||
	    row_region(top)->end < object->end)
		return 0;
	while (first && row_region(&rows[first - 1])->object == object &&
	       !rows[first - 1].before == !top->before && !rows[first - 1].after == !top->after)
		first--;
	return row_region(&rows[first])->start <= object->start ? end - first : 0;
}

static void show_library(struct term *term, const struct region_change *rows, unsigned int count)
{
	struct row extent = { .range.start = row_region(rows)->start, .perms = "mix" };
	g_autoptr(GString) text = g_string_new(NULL);
	uint64_t pages[CHANGES] = { 0 };

	for (const struct region_change *row = rows; row < rows + count; row++) {
		extent.size += row_region(row)->end - row_region(row)->start;
		for (enum change change = 0; change < CHANGES; change++)
			pages[change] += row->pages[change];
	}
	show_title(term, rows, &extent, "lib", object_label(row_region(rows)->object));
	show_figures(term, FIGURES_INDENT, text, pages);
}

static void show_rows(struct term *term, const struct changes *changes)
{
	const struct region_change *rows = (const void *)changes->regions->data;

	for (unsigned int end = changes->regions->len; end;) {
		const unsigned int folded = library_rows(rows, end);

		end -= folded ?: 1;
		if (folded)
			show_library(term, rows + end, folded);
		else
			show_region(term, changes, rows + end);
	}
}

void diff_show(struct term *term, const struct changes *changes)
{
	const struct space *before = changes->before, *after = changes->after;
	const struct vmview_usage old = space_usage(before), new = space_usage(after);
	g_autoptr(GString) text = g_string_new(NULL);

	if (before->process.pid != after->process.pid ||
	    !g_str_equal(before->process.comm, after->process.comm))
		g_string_printf(text, "%s (pid %d) at ", after->process.comm, after->process.pid);
	term_paragraph(term, 0, "%s (pid %d) at %s → %s%s", before->process.comm,
		       before->process.pid, format_time(before->saved_at).text, text->str,
		       format_time(after->saved_at).text);
	g_string_truncate(text, 0);
	append_size(text, "size", space_size(before), space_size(after));
	append_size(text, "RSS", old.rss, new.rss);
	append_size(text, "own", old.unshared, new.unshared);
	append_size(text, "swap", old.swap, new.swap);
	term_style(term, STYLE_BOLD);
	show_figures(term, 0, text, changes->pages);
	if (!changes->regions->len)
		term_line(term, "No region or page %s.",
			  changes->frames_known ? "changed" : "is known to have changed");
	term_newline(term);
	show_rows(term, changes);
	if (changes->pages[CHANGE_COPIED] && !term->brief)
		term_paragraph(
			term, 1,
			"Copied: in a new frame. A write to a shared page does that, and so does the kernel when it moves one.");
	view_notes(term, after);
}

static void json_change_fields(struct json *json, const struct changes *changes,
			       const uint64_t pages[CHANGES])
{
	for (enum change change = CHANGE_RESIDENT; change < CHANGES; change++)
		json_number(json, change_name(change), changed_pages(changes, pages, change));
}

static void json_moment(struct json *json, const char *key, const struct region *region)
{
	if (!region) {
		json_null(json, key);
		return;
	}
	json_begin_object(json, key);
	json_region_fields(json, region);
	json_usage_fields(json, &region->usage);
	json_end(json);
}

void diff_json(struct json *json, const struct changes *changes)
{
	json_begin_space(json, changes->after);
	json_begin_object(json, "totals");
	json_change_fields(json, changes, changes->pages);
	json_end(json);
	json_begin_array(json, "regions");
	array_for_each(const struct region_change, row, changes->regions) {
		json_begin_object(json, NULL);
		json_string(json, "change", region_change_name(row));
		json_moment(json, "before", row->before);
		json_moment(json, "after", row->after);
		json_change_fields(json, changes, row->pages);
		json_end(json);
	}
	json_end(json);
	json_begin_array(json, "runs");
	array_for_each(const struct stretch, stretch, changes->stretches) {
		json_begin_object(json, NULL);
		json_address(json, "start", stretch->start);
		json_address(json, "end", stretch->end);
		json_string(json, "change", change_name(stretch->kind));
		json_end(json);
	}
	json_end(json);
	json_end(json);
}
