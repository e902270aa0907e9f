// SPDX-License-Identifier: GPL-2.0
#include "view/pages.h"

#include "elf/place_words.h"
#include "model/outline.h"
#include "view/picture.h"

#define GRID_COLUMNS 64
#define GRID_CELLS (UINT64_C(16) * GRID_COLUMNS)
#define RULER_STEP 8

/* Of a longer list, this many rows are kept at each end. */
#define LIST_END_ROWS 20

enum {
	COLUMN_ADDRESS = 14,
	COLUMN_FRAME = 9,
	COLUMN_STATE = 14
};

const char *run_words(const struct run *run)
{
	switch (run->state) {
	case VMVIEW_STATE_ABSENT:
		return "no page";
	case VMVIEW_STATE_ANON:
		return run->flags & VMVIEW_PAGE_KSM    ? "anon, KSM" :
		       run->flags & VMVIEW_PAGE_SHARED ? "anon, shared" :
							 "anon, private";
	case VMVIEW_STATE_FILE:
		return "file cache";
	case VMVIEW_STATE_ZERO:
		return "zero page";
	case VMVIEW_STATE_MARKER:
		return run->flags & VMVIEW_PAGE_GUARD ? "guard marker" : "marker";
	case STATE_UNKNOWN:
		return "unknown";
	default:
		return state_name(run->state);
	}
}

static void show_counts(struct term *term, const uint64_t counts[PAGE_KINDS])
{
	const uint64_t resident = counts[PAGE_PRIVATE] + counts[PAGE_COW] + counts[PAGE_FILE];
	static const char *const words[PAGE_KINDS] = {
		[PAGE_ZERO] = "on the zero page", [PAGE_SWAP] = "in swap", [PAGE_OTHER] = "special",
		[PAGE_UNKNOWN] = "unknown",	  [PAGE_NONE] = "absent",
	};
	g_autoptr(GString) rest = g_string_new(NULL);
	uint64_t pages = 0;

	for (unsigned int i = 1; i <= PAGE_KINDS; i++) {
		const enum page_kind kind = i % PAGE_KINDS;

		pages += counts[kind];
		if (counts[kind] && words[kind])
			g_string_append_printf(rest, ", %s %s", format_count(counts[kind]).text,
					       words[kind]);
	}
	term_paragraph(term, 0, "%s page%s: %s in RAM (%s)%s", format_count(pages).text,
		       plural(pages), format_count(resident).text,
		       format_size(resident * PAGE_BYTES).text, rest->str);
}

static page_kinds show_grid(struct term *term, const struct space *space, struct range range)
{
	uint64_t scale = 1;
	page_kinds drawn = 0;

	while (range_pages(range) > scale * GRID_CELLS)
		scale *= 2;
	if (range_pages(range) > RULER_STEP) {
		term_style(term, STYLE_DIM);
		for (uint64_t cell = 0; cell < GRID_COLUMNS && cell * scale < range_pages(range);
		     cell += RULER_STEP) {
			term_goto(term, COLUMN_ADDRESS + 1 + (unsigned int)cell);
			term_printf(term, "+%s",
				    scale > 1 ? format_size(cell * scale * PAGE_BYTES).text :
						format_decimal(cell).text);
		}
		term_newline(term);
	}
	/* As in every drawing of memory, high addresses are on top. */
	for (uint64_t line = (range_pages(range) - 1) / scale / GRID_COLUMNS + 1; line--;) {
		const uint64_t bytes = scale * GRID_COLUMNS * PAGE_BYTES;
		const uint64_t start = range.start + line * bytes;
		const struct range piece = { start, start + MIN(bytes, range.end - start) };

		term_right(term, format_hex(start).text, COLUMN_ADDRESS);
		term_put(term, " ");
		drawn |= picture_draw(term, space, piece,
				      (unsigned int)((range_pages(piece) - 1) / scale + 1));
		term_newline(term);
	}
	if (scale > 1)
		term_paragraph(term, COLUMN_ADDRESS + 1,
			       "A cell is %s, and is · only if it has no page at all.",
			       format_size(scale * PAGE_BYTES).text);
	return drawn;
}

static void put_frame(struct term *term, const struct run *run)
{
	const unsigned int end = term->column + COLUMN_FRAME;

	if (!run_has_frame(run)) {
		term_put(term, "-");
	} else if (run->frame == UNKNOWN) {
		term_put(term, "?");
	} else {
		term_put(term, format_hex(run->frame).text);
		if (run->flags & VMVIEW_PAGE_SCATTERED)
			term_put(term, "…");
		else if (run_frame_at(run, run->end - 1) != run->frame)
			term_put(term, "+");
	}
	term_goto(term, end);
}

static void put_bits(struct term *term, const struct run *run)
{
	static const uint16_t flags[] = { VMVIEW_PAGE_PROTNONE, VMVIEW_PAGE_WRITE, VMVIEW_PAGE_EXEC,
					  VMVIEW_PAGE_ACCESSED, VMVIEW_PAGE_DIRTY };
	const uint16_t set = run->flags ^ VMVIEW_PAGE_PROTNONE;
	char bits[] = "pwxad";

	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
		if (!(run->known & set & flags[i]))
			bits[i] = run->known & flags[i] ? '-' : '?';
	term_put(term, bits);
}

static void contents_append(GString *names, const struct region *region, const struct run *run)
{
	const struct object *object = region->object;

	if (object)
		array_for_each(const struct section, section, object->image->sections)
			if (object->bias + section->start < run->end &&
			    object->bias + section->end > run->start)
				g_string_append_printf(names, "%s%s", names->len ? " " : "",
						       section->name);
	for (const struct part *part = region_part_at(region, run->start);
	     part < region->parts + region->part_count && part->start < run->end; part++) {
		if (object ? part->start >= object->end : region->part_count > 1) {
			g_autofree char *words =
				part->tid && !part->guess ?
					g_strdup_printf("%s of %d", role_name(part->role),
							part->tid) :
					part_words(part);

			g_string_append_printf(names, "%s%s", names->len ? ", " : "", words);
		}
	}
}

/* Ends the row. What does not fit beside it goes below it, against the right edge. */
static void show_contents(struct term *term, const struct region *region, const struct run *run)
{
	g_autoptr(GString) names = g_string_new(NULL);
	unsigned int width;

	contents_append(names, region, run);
	width = term_text_width(term, names->str);
	if (term->column + width <= term->width) {
		term_put(term, names->str);
		term_newline(term);
		return;
	}
	term_newline(term);
	term_paragraph(term, term->width - MIN(width, term->width - COLUMN_ADDRESS - 1), "%s",
		       names->str);
}

static void show_run(struct term *term, const struct region *region, const struct run *run,
		     unsigned int pages_width)
{
	const uint64_t pages = (run->end - run->start) >> PAGE_BITS;
	const unsigned int contents =
		COLUMN_ADDRESS + pages_width + 4 + COLUMN_STATE + COLUMN_FRAME + 16;

	term_right(term, format_hex(run->start).text, COLUMN_ADDRESS);
	term_right(term, format_count(pages).text, pages_width + 1);
	term_put(term, " ");
	picture_cells(term, run_kind(run), 1);
	term_put(term, " ");
	term_left(term, run_words(run), COLUMN_STATE);
	if (run->state != VMVIEW_STATE_ABSENT)
		put_frame(term, run);
	if (run_has_frame(run)) {
		term_right(term,
			   run->page_shift ? format_size(UINT64_C(1) << run->page_shift).text : "?",
			   4);
		term_right(term,
			   run->mapcount		   ? format_count(run->mapcount).text :
			   run->flags & VMVIEW_PAGE_SHARED ? ">1" :
							     "-",
			   5);
		term_put(term, " ");
		put_bits(term, run);
	}
	term_goto(term, contents);
	show_contents(term, region, run);
}

static void show_list(struct term *term, const struct space *space, const struct region *region,
		      struct range range, bool all)
{
	g_autoptr(GArray) runs = g_array_new(false, false, sizeof(struct run));
	const unsigned int pages_width =
		(unsigned int)MAX(strlen("PAGES"), strlen(format_count(range_pages(range)).text));
	struct page_cursor cursor = pages_begin(space, range);
	struct run run;

	while (pages_next(&cursor, &run))
		g_array_append_val(runs, run);
	term_style(term, STYLE_DIM);
	term_line(term, "%*s %*s   %-*s%-*sSIZE MAPS BITS  HOLDS", COLUMN_ADDRESS, "START",
		  (int)pages_width, "PAGES", COLUMN_STATE, "STATE", COLUMN_FRAME, "FRAME");
	for (unsigned int i = runs->len; i--;) {
		if (!all && i > LIST_END_ROWS && i == runs->len - 1 - LIST_END_ROWS) {
			term_paragraph(term, COLUMN_ADDRESS - 1, "… %s more runs; --all lists them",
				       format_count(i + 1 - LIST_END_ROWS).text);
			i = LIST_END_ROWS - 1;
		}
		show_run(term, region, &g_array_index(runs, struct run, i), pages_width);
	}
}

static page_kinds show_stretch(struct term *term, const struct space *space, struct range range,
			       bool all)
{
	const unsigned int index = space_region_index(space, range.start);
	const struct region *region = space_region(space, index);
	const bool whole = range.start == region->start && range.end == region->end;
	const struct part *part =
		whole ? outline_region(space, index).part :
			region_part_at(region, range.start + (range.end - range.start) / 2);
	g_autoptr(GString) label = g_string_new(NULL);
	uint64_t counts[PAGE_KINDS] = { 0 };
	page_kinds drawn;

	label_append(label, region, part, range);
	term_styled(term, role_style(part->role), role_name(part->role));
	term_printf(term, "  %" PRIx64 "-%" PRIx64 "  %s  ", range.start, range.end,
		    region_perms(region));
	term_styled(term, STYLE_BOLD, label->str);
	term_newline(term);
	pages_count(space, range, counts);
	show_counts(term, counts);
	if (counts[PAGE_NONE] == range_pages(range))
		return 0;
	drawn = show_grid(term, space, range);
	show_list(term, space, region, range, all);
	return drawn;
}

void pages_show(struct term *term, const struct space *space, const GArray *stretches, bool all)
{
	page_kinds drawn = 0;

	if (stretches->len > 1) {
		uint64_t counts[PAGE_KINDS] = { 0 };

		array_for_each(const struct range, stretch, stretches)
			pages_count(space, *stretch, counts);
		term_style(term, STYLE_BOLD);
		show_counts(term, counts);
		term_newline(term);
	}
	for (unsigned int i = stretches->len; i--;) {
		drawn |= show_stretch(term, space, g_array_index(stretches, struct range, i), all);
		term_newline(term);
	}
	picture_legend(term, drawn);
	if (!term->brief && drawn) {
		term_paragraph(
			term, 1,
			"FRAME: the physical page; + consecutive frames follow, … scattered "
			"ones (--all lists each). MAPS: entries that map it, in all processes. "
			"BITS: present, writable, executable, accessed, dirty.");
		if (drawn & (1U << PAGE_ZERO))
			term_paragraph(term, 1,
				       "A page that was read but never written borrows the "
				       "kernel's one page of zeros, and is not in RSS.");
	}
	view_notes(term, space);
}
