// SPDX-License-Identifier: GPL-2.0
#include "view/cow.h"

#include "model/outline.h"
#include "view/pages.h"
#include "view/picture.h"
#include "view/table.h"

#define ROWS_MAX 20
#define MEMBERS_MAX 20
#define COUNT_WIDTH 10
#define GRID_COLUMNS 64
#define GRID_LINES 8

static const struct {
	const char *glyph, *title, *meaning;
	enum style style;
} looks[FATES] = {
	[FATE_NONE] = { "·", NULL, "no page", STYLE_DIM },
	[FATE_SHARED] = { "▓", "SHARED", "one frame", STYLE_GREEN },
	[FATE_DIFFERENT] = { "█", "DIFFERENT", "a frame each", STYLE_YELLOW },
	[FATE_ONLY_FIRST] = { "1", "ONLY 1ST", "the first only", STYLE_CYAN },
	[FATE_ONLY_SECOND] = { "2", "ONLY 2ND", "the second only", STYLE_CYAN },
	[FATE_KSM] = { "k", "KSM", "merged by KSM", STYLE_MAGENTA },
	[FATE_ZERO] = { "0", "ZERO", "zero page", STYLE_BLUE },
	[FATE_SWAPPED] = { "s", "SWAPPED", "in swap", STYLE_MAGENTA },
};

struct sheet {
	struct term *term;
	const struct sharing *sharing;
	unsigned int label_width, cells;
	unsigned int drawn; /* a bit for each fate */
};

/* 0 for a column that is left out. */
static unsigned int column_width(const struct sharing *sharing, enum fate fate)
{
	if (fate <= FATE_ONLY_SECOND)
		return fate == FATE_NONE ? 0 : COUNT_WIDTH;
	return sharing->pages[fate] ? COUNT_WIDTH - 2 : 0;
}

static uint64_t row_pages(const struct sharing_row *row)
{
	uint64_t sum = 0;

	for (enum fate fate = 0; fate < FATES; fate++)
		sum += row->pages[fate];
	return sum;
}

static struct range row_range(const struct sharing *sharing, const struct sharing_row *row)
{
	return region_clip(row->region,
			   row->side == FIRST || sharing->forked ? sharing->range : RANGE_ALL);
}

static void put_label(struct term *term, const struct sharing *sharing,
		      const struct sharing_row *row, unsigned int width)
{
	const struct space *space = sharing->spaces[row->side];
	const struct row whole =
		outline_region(space, space_region_index(space, row->region->start));
	g_autoptr(GString) label = g_string_new(NULL);

	if (!row->region->object)
		g_string_printf(label, "%s %s: ", format_size(whole.size).text,
				role_name(whole.part->role));
	label_append(label, row->region, whole.part, whole.range);
	term_left(term, label->str, width);
}

/* One copied page among thousands is the news, so it takes the cell. */
static void put_cells(struct sheet *sheet, enum side side, struct range range, uint64_t cells)
{
	const uint64_t pages = range_pages(range);

	cells = MIN(cells, pages);
	for (uint64_t cell = 0; cell < cells; cell++) {
		const struct range piece = { range.start + cell * pages / cells * PAGE_BYTES,
					     range.start +
						     (cell + 1) * pages / cells * PAGE_BYTES };
		uint64_t counts[FATES] = { 0 };
		enum fate best = FATE_NONE;

		sharing_count(sheet->sharing, side, piece, counts);
		for (enum fate fate = 0; fate < FATES; fate++)
			if (counts[fate] > counts[best])
				best = fate;
		if (counts[FATE_DIFFERENT])
			best = FATE_DIFFERENT;
		term_styled(sheet->term, looks[best].style, looks[best].glyph);
		sheet->drawn |= 1U << best;
	}
}

static void put_counts(const struct sheet *sheet, const uint64_t pages[FATES])
{
	for (enum fate fate = 0; fate < FATES; fate++)
		if (column_width(sheet->sharing, fate))
			table_count(sheet->term, pages[fate], column_width(sheet->sharing, fate));
}

static void show_titles(struct sheet *sheet)
{
	struct term *term = sheet->term;
	unsigned int used = 2;

	for (enum fate fate = 0; fate < FATES; fate++)
		used += column_width(sheet->sharing, fate);
	sheet->cells = term->width >= used + 44 ? 16 : term->width >= used + 28 ? 8 : 0;
	sheet->label_width = MIN(term->width - used - sheet->cells, 44);
	term_style(term, STYLE_DIM);
	term_left(term, " REGION", sheet->label_width + 1);
	for (enum fate fate = 0; fate < FATES; fate++)
		if (column_width(sheet->sharing, fate))
			term_right(term, looks[fate].title, column_width(sheet->sharing, fate));
	term_newline(term);
}

/* Rows with copies first, then the large. */
static int most_telling_first(const void *first, const void *second)
{
	const struct sharing_row *a = first, *b = second;

	if (a->pages[FATE_DIFFERENT] != b->pages[FATE_DIFFERENT])
		return a->pages[FATE_DIFFERENT] < b->pages[FATE_DIFFERENT] ? 1 : -1;
	return (row_pages(a) < row_pages(b)) - (row_pages(a) > row_pages(b));
}

static int highest_first(const void *first, const void *second)
{
	const struct sharing_row *a = first, *b = second;

	if (a->side != b->side)
		return (int)a->side - (int)b->side;
	return (a->region->start < b->region->start) - (a->region->start > b->region->start);
}

/* `rows` comes most telling first, and is reordered. */
static void show_table(struct sheet *sheet, GArray *rows, bool all)
{
	const unsigned int shown = all ? rows->len : MIN(rows->len, ROWS_MAX);
	struct term *term = sheet->term;
	uint64_t rest[FATES];

	memcpy(rest, sheet->sharing->pages, sizeof(rest));
	qsort(rows->data, shown, sizeof(struct sharing_row), highest_first);
	show_titles(sheet);
	for (unsigned int i = 0; i < shown; i++) {
		const struct sharing_row *row = &g_array_index(rows, struct sharing_row, i);

		term_put(term, " ");
		put_label(term, sheet->sharing, row, sheet->label_width);
		put_counts(sheet, row->pages);
		term_put(term, " ");
		put_cells(sheet, row->side, row_range(sheet->sharing, row), sheet->cells);
		term_newline(term);
		for (enum fate fate = 0; fate < FATES; fate++)
			rest[fate] -= row->pages[fate];
	}
	if (shown < rows->len) {
		g_autofree char *label =
			g_strdup_printf(" %s more (--all)", format_count(rows->len - shown).text);

		term_left(term, label, sheet->label_width + 1);
		put_counts(sheet, rest);
		term_newline(term);
	}
	term_style(term, STYLE_BOLD);
	term_left(term, " all, in pages", sheet->label_width + 1);
	put_counts(sheet, sheet->sharing->pages);
	term_newline(term);
}

static void show_grid(struct sheet *sheet, const struct sharing_row *row)
{
	const struct range range = row_range(sheet->sharing, row);
	const uint64_t scale = (range_pages(range) - 1) / ((uint64_t)GRID_COLUMNS * GRID_LINES) + 1;
	const uint64_t bytes = scale * GRID_COLUMNS * PAGE_BYTES;
	struct term *term = sheet->term;

	if (range_pages(range) <= sheet->cells)
		return;
	term_newline(term);
	term_printf(term, " %s page%s a cell, in ", format_count(scale).text, plural(scale));
	put_label(term, sheet->sharing, row, term->width - term->column);
	term_newline(term);
	for (uint64_t line = (range.end - range.start - 1) / bytes + 1; line--;) {
		const uint64_t start = range.start + line * bytes;
		const struct range piece = { start, start + MIN(bytes, range.end - start) };

		term_right(term, format_hex(start).text, 14);
		term_put(term, " ");
		put_cells(sheet, row->side, piece, (range_pages(piece) - 1) / scale + 1);
		term_newline(term);
	}
}

static void put_page(struct term *term, const struct run *page)
{
	const unsigned int end = term->column + 24;

	if (run_is_resident(page))
		term_printf(term, "frame %s", format_hex(page->frame).text);
	else
		term_put(term, run_words(page));
	if (run_has_frame(page) && (page->known & VMVIEW_PAGE_WRITE))
		term_put(term, page->flags & VMVIEW_PAGE_WRITE ? " writable" : " read-only");
	term_goto(term, end);
}

static const char *page_remark(const struct region *region, const struct run *page, enum fate fate)
{
	if (fate != FATE_SHARED)
		return looks[fate].meaning;
	if (!(region->flags & VMVIEW_VMA_WRITE))
		return "never written";
	if (region->flags & VMVIEW_VMA_SHARED)
		return "both see writes";
	return page->flags & VMVIEW_PAGE_WRITE ? looks[fate].meaning : "a write copies";
}

static void show_page(struct sheet *sheet, uint64_t address)
{
	const struct sharing *sharing = sheet->sharing;
	const struct region *region = space_region_at(sharing->spaces[FIRST], address);
	const uint64_t counterpart = sharing_counterpart(sharing, FIRST, address);
	const struct run mine = pages_at(sharing->spaces[FIRST], address);
	struct term *term = sheet->term;

	term_right(term, format_hex(address).text, 13);
	term_put(term, " ");
	put_page(term, &mine);
	if (counterpart == UNKNOWN) {
		term_left(term, "no counterpart", 24);
	} else {
		const struct run theirs = pages_at(sharing->spaces[SECOND], counterpart);

		put_page(term, &theirs);
	}
	put_cells(sheet, FIRST, (struct range){ address, address + PAGE_BYTES }, 1);
	term_line(term, " %s", page_remark(region, &mine, sharing_fate_at(sharing, address)));
}

/* The page of this fate that best shows copy-on-write: the first in a region that has copies. */
static void show_example(struct sheet *sheet, const struct sharing_row *row, enum fate fate)
{
	if (row->side != FIRST)
		return;
	array_for_each(const struct stretch, stretch, sheet->sharing->stretches[FIRST]) {
		if (stretch->kind == fate && stretch->end > row->region->start &&
		    stretch->start < row->region->end) {
			show_page(sheet, MAX(stretch->start, row->region->start));
			return;
		}
	}
}

static void show_frames(struct sheet *sheet, const struct sharing_row *row)
{
	const struct sharing *sharing = sheet->sharing;
	const struct range range = sharing->range;
	const bool listed = range_pages(range) <= COW_PAGES_LISTED_MAX;

	if (!listed &&
	    (row->side != FIRST || !(row->pages[FATE_SHARED] + row->pages[FATE_DIFFERENT])))
		return;
	term_newline(sheet->term);
	term_style(sheet->term, STYLE_DIM);
	term_line(sheet->term, "%13s 1ST, PID %-14d 2ND, PID %d", "PAGE",
		  sharing->spaces[FIRST]->process.pid, sharing->spaces[SECOND]->process.pid);
	if (!listed) {
		show_example(sheet, row, FATE_SHARED);
		show_example(sheet, row, FATE_DIFFERENT);
		return;
	}
	for (uint64_t end = range.end; end > range.start; end -= PAGE_BYTES)
		if (space_region_at(sharing->spaces[FIRST], end - PAGE_BYTES))
			show_page(sheet, end - PAGE_BYTES);
}

static void show_verdict(struct term *term, const struct sharing *sharing)
{
	const struct process *first = &sharing->spaces[FIRST]->process;
	const struct process *second = &sharing->spaces[SECOND]->process;
	const uint64_t shared = sharing->pages[FATE_SHARED],
		       different = sharing->pages[FATE_DIFFERENT];
	const bool is_whole = sharing->range.end == UINT64_MAX;
	g_autofree char *who =
		g_strdup_printf("%s (1st, pid %d) and %s%s (2nd, pid %d)", first->comm, first->pid,
				second->parent == first->pid ? "its child " :
				first->parent == second->pid ? "its parent " :
							       "",
				second->comm, second->pid);

	term_style(term, STYLE_BOLD);
	if (!sharing->known)
		term_paragraph(term, 0, "What %s share is unknown: only root may see frames.", who);
	else
		term_paragraph(term, 0, "%s %sshare %s page%s (%s)%s. %s page%s (%s) differ%s.",
			       who, sharing->forked ? "still " : "", format_count(shared).text,
			       plural(shared), format_size(shared * PAGE_BYTES).text,
			       is_whole ? "" : " there", format_count(different).text,
			       plural(different), format_size(different * PAGE_BYTES).text,
			       different == 1 ? "s" : "");
	term_newline(term);
}

static void show_legend(const struct sheet *sheet)
{
	struct term *term = sheet->term;

	for (enum fate fate = 0; fate < FATES; fate++)
		if (sheet->drawn & (1U << fate))
			term_legend(term, looks[fate].style, looks[fate].glyph,
				    looks[fate].meaning);
	term_newline(term);
	if (sheet->sharing->forked)
		term_paragraph(
			term, 1, "%sOnly a traced fault proves a copy: see --watch.",
			sheet->sharing->pages[FATE_ONLY_FIRST] ||
					sheet->sharing->pages[FATE_ONLY_SECOND] ?
				"Fork copies no entries for code, so those pages start on one side only. " :
				"");
	else
		term_paragraph(
			term, 1,
			"They have different layouts, so pages are matched by frame, and compared only within the same ELF file.");
}

static void show_sharing(struct term *term, const struct sharing *sharing, bool all)
{
	struct sheet sheet = { .term = term, .sharing = sharing };
	g_autoptr(GArray) rows = g_array_copy(sharing->rows);
	struct sharing_row focus = { .side = SECOND };

	show_verdict(term, sharing);
	if (!sharing->known)
		return;
	if (rows->len) {
		g_array_sort(rows, most_telling_first);
		focus = g_array_index(rows, struct sharing_row, 0);
		show_table(&sheet, rows, all);
		show_grid(&sheet, &focus);
	}
	show_frames(&sheet, &focus);
	term_newline(term);
	if (!term->brief) {
		show_legend(&sheet);
		term_newline(term);
	}
}

static void show_family(struct term *term, const struct family *family, bool all)
{
	const unsigned int count = family->members->len;

	term_style(term, STYLE_BOLD);
	if (count == 1)
		term_paragraph(
			term, 0,
			"This process has no child, and no parent that it shares memory with by fork.");
	else if (family_real(family) == UNKNOWN)
		term_paragraph(
			term, 0,
			"The RSS of these %u adds up to %s. What they really use is unknown; their PSS adds up to %s.",
			count, format_size(family->sum.rss).text,
			format_size(family->sum.pss).text);
	else
		term_paragraph(
			term, 0,
			"The RSS of these %u adds up to %s, but they really use %s. %s is common to all.",
			count, format_size(family->sum.rss + family->sum.hugetlb).text,
			format_size(family_real(family)).text,
			format_size(family_common(family)).text);
	term_style(term, STYLE_DIM);
	term_line(term, "%8s%8s%8s%8s%8s%8s  COMMAND", "PID", "PARENT", "RSS", "PSS", "OWN",
		  "SWAP");
	for (unsigned int i = 0; i < (all ? count : MIN(count, MEMBERS_MAX)); i++) {
		const struct member *member = &g_array_index(family->members, struct member, i);

		term_line(term, "%8d%8d%8s%8s%8s%8s  %s", member->process.pid,
			  member->process.parent, format_size(member->usage.rss).text,
			  format_size(member->usage.pss).text,
			  format_size(member->usage.unshared).text,
			  format_size(member->usage.swap).text, member->process.comm);
	}
	if (!all && count > MEMBERS_MAX)
		term_line(term, "%8s %s more (--all)", "…", format_count(count - MEMBERS_MAX).text);
	if (family->sum.hugetlb)
		term_paragraph(
			term, 1,
			"The totals include hugetlb pages, which the RSS column leaves out.");
	term_newline(term);
}

void cow_show(struct term *term, const struct space *first, const struct sharing *sharing,
	      const struct family *family, bool all)
{
	if (family)
		show_family(term, family, all);
	if (sharing)
		show_sharing(term, sharing, all);
	view_notes(term, first);
}
