// SPDX-License-Identifier: GPL-2.0
#include "view/picture.h"

#include "model/outline.h"

static const struct {
	const char *glyph, *meaning;
	enum style style;
} alphabet[PAGE_KINDS] = {
	[PAGE_NONE] = { "·", "no page", STYLE_DIM },
	[PAGE_PRIVATE] = { "█", "private RAM", STYLE_YELLOW },
	[PAGE_COW] = { "▓", "shared until written", STYLE_GREEN },
	[PAGE_FILE] = { "▒", "file page, shareable", STYLE_CYAN },
	[PAGE_ZERO] = { "0", "zero page", STYLE_BLUE },
	[PAGE_SWAP] = { "s", "in swap", STYLE_MAGENTA },
	[PAGE_OTHER] = { "m", "marker, device or migrating", STYLE_RED },
	[PAGE_UNKNOWN] = { "?", "unknown", STYLE_PLAIN },
};

page_kinds picture_cells(struct term *term, enum page_kind kind, unsigned int count)
{
	const enum style before = term->style;

	if (!count)
		return 0;
	term_style(term, alphabet[kind].style);
	term_repeat(term, alphabet[kind].glyph, count);
	term_style(term, before);
	return 1U << kind;
}

struct canvas {
	struct term *term;
	uint64_t pages, cells;
	uint64_t page, cell; /* how many of each are done */
	uint64_t counts[PAGE_KINDS]; /* in the cell being filled */
	page_kinds drawn;
};

static void canvas_add(struct canvas *canvas, enum page_kind kind, uint64_t pages)
{
	if (canvas->pages == canvas->cells) {
		canvas->drawn |= picture_cells(canvas->term, kind, (unsigned int)pages);
		return;
	}
	while (pages) {
		const uint64_t cell_end = (canvas->cell + 1) * canvas->pages / canvas->cells;
		const uint64_t step = MIN(pages, cell_end - canvas->page);

		canvas->counts[kind] += step;
		canvas->page += step;
		pages -= step;
		if (canvas->page == cell_end) {
			canvas->drawn |=
				picture_cells(canvas->term, pages_dominant(canvas->counts), 1);
			memset(canvas->counts, 0, sizeof(canvas->counts));
			canvas->cell++;
		}
	}
}

page_kinds picture_draw(struct term *term, const struct space *space, struct range range,
			unsigned int cells)
{
	const unsigned int first = space_region_index(space, range.start);
	struct canvas canvas = { .term = term };
	unsigned int end = first;

	for (; end < space->regions->len && space_region(space, end)->start < range.end; end++)
		canvas.pages += range_pages(region_clip(space_region(space, end), range));
	canvas.cells = MIN(cells, canvas.pages);
	for (unsigned int i = first; i < end; i++) {
		struct page_cursor cursor =
			pages_begin(space, region_clip(space_region(space, i), range));
		struct run run;

		while (pages_next(&cursor, &run))
			canvas_add(&canvas, run_kind(&run), (run.end - run.start) >> PAGE_BITS);
	}
	return canvas.drawn;
}

void picture_legend(struct term *term, page_kinds kinds)
{
	if (term->brief || !kinds)
		return;
	for (unsigned int i = 1; i <= PAGE_KINDS; i++) {
		const enum page_kind kind = i % PAGE_KINDS; /* "no page" reads best last */

		if (kinds & (1U << kind))
			term_legend(term, alphabet[kind].style, alphabet[kind].glyph,
				    alphabet[kind].meaning);
	}
	term_newline(term);
}

void view_notes(struct term *term, const struct space *space)
{
	for (unsigned int i = 0; i < space->notes->len; i++)
		term_paragraph(term, 1, "%s", (const char *)g_ptr_array_index(space->notes, i));
}

enum style role_style(enum role role)
{
	static const enum style styles[ROLE_COUNT] = {
		[ROLE_TEXT] = STYLE_CYAN,     [ROLE_RODATA] = STYLE_BLUE, [ROLE_RELRO] = STYLE_BLUE,
		[ROLE_DATA] = STYLE_YELLOW,   [ROLE_BSS] = STYLE_YELLOW,  [ROLE_HEAP] = STYLE_GREEN,
		[ROLE_STACK] = STYLE_MAGENTA, [ROLE_TLS] = STYLE_MAGENTA, [ROLE_GUARD] = STYLE_DIM,
		[ROLE_RESERVED] = STYLE_DIM,  [ROLE_KERNEL] = STYLE_RED,
	};

	return styles[role];
}

/* Of an object's thirty sections, these are the ones that a course names. */
static bool append_sections(GString *label, const struct object *object, struct range range)
{
	static const char *const known[] = { ".text", ".plt",	  ".rodata", ".data.rel.ro",
					     ".got",  ".got.plt", ".data",   ".bss" };
	const size_t before = label->len;

	for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
		const struct section *section = image_section_named(object->image, known[i]);

		if (section && object->bias + section->start < range.end &&
		    object->bias + section->end > range.start) {
			g_string_append_c(label, ' ');
			g_string_append(label, known[i]);
		}
	}
	return label->len > before;
}

void label_append(GString *label, const struct region *region, const struct part *part,
		  struct range range)
{
	const struct object *object = region->object;

	if (object && object->kind != OBJECT_VDSO && part->start < object->end && !part->name) {
		g_string_append(label, object_label(object));
		if (!append_sections(label, object, range))
			g_string_append_printf(label, " %s",
					       part->role == ROLE_HEADER   ? "headers" :
					       part->role == ROLE_RESERVED ? "gap" :
									     role_name(part->role));
	} else if (part->name) {
		g_string_append(label, part->name);
	} else if (!g_strcmp0(region->path, "[stack]")) {
		g_string_append(label, "main thread ↓");
	} else if (!g_strcmp0(region->path, "[heap]")) {
		g_string_append(label, "brk area ↑");
	} else if (region->path && !g_str_equal(region->path, "/dev/zero")) {
		g_string_append(label, region->flags & VMVIEW_VMA_FILE ?
					       path_last_part(region->path) :
					       region->path);
	} else {
		g_string_append(label, role_meaning(part->role));
	}
	if ((region->flags & VMVIEW_VMA_DELETED) && part->role != ROLE_SHARED &&
	    part->role != ROLE_ANON)
		g_string_append(label, " (deleted)");
	if (part->guess)
		g_string_append(label, " (a guess)");
}
