// SPDX-License-Identifier: GPL-2.0
#include "view/map.h"

#include "model/outline.h"
#include "model/purpose.h"
#include "view/picture.h"
#include "view/table.h"

#define ROWS_MAX 36
#define PURPOSES_SINGLED_OUT 8

#define ROLE_WIDTH 7
#define PERMS_WIDTH 4
#define FIGURE_WIDTH 6
#define LABEL_WIDTH_MAX 48

struct sheet {
	struct term *term;
	const struct space *space;
	struct vmview_usage total;
	unsigned int address_width, label_width, cells;
	bool swap_column, guessed;
	page_kinds drawn;
	GString *label;
};

static const char *state_words(char state)
{
	switch (state) {
	case 'R':
		return "running";
	case 'T':
	case 't':
		return "stopped";
	case 'D':
		return "waiting for I/O";
	default:
		return "asleep";
	}
}

static void show_heading(const struct sheet *sheet)
{
	const struct process *process = &sheet->space->process;
	const struct object *executable = space_executable(sheet->space);
	const struct vmview_usage *total = &sheet->total;
	struct term *term = sheet->term;

	term_styled(term, STYLE_BOLD, process->comm);
	term_line(term, "  pid %d  %s  %s%s  %u thread%s  %s", process->pid,
		  x86_machine_name(process->word_size),
		  !executable			 ? "" :
		  executable->image->relocatable ? "PIE, " :
						   "not PIE, ",
		  process->randomised ? "randomised" : "not randomised", process->threads,
		  plural(process->threads), state_words(process->state));
	term_style(term, STYLE_BOLD);
	term_printf(term, "%s of addresses → %s in RAM → %s its own",
		    format_size(space_size(sheet->space)).text, format_size(total->rss).text,
		    format_size(total->unshared).text);
	term_style(term, STYLE_PLAIN);
	if (term->width < 100)
		term_newline(term);
	else
		term_put(term, "   ");
	term_line(term, "(fair share %s, swap %s, page tables %s)", format_size(total->pss).text,
		  format_size(total->swap).text, format_size(process->table_bytes).text);
	term_newline(term);
}

/* A narrow terminal loses the swap column while it is empty, and half of the picture. */
static void choose_columns(struct sheet *sheet)
{
	const struct space *space = sheet->space;
	const bool wide = sheet->term->width >= 100;
	unsigned int top = space->regions->len, used;

	while (top && space_region(space, top - 1)->role == ROLE_KERNEL)
		top--;
	sheet->address_width = (unsigned int)strlen(
		format_hex(top ? space_region(space, top - 1)->start : UINT32_MAX).text);
	sheet->swap_column = wide || sheet->total.swap;
	sheet->cells = wide ? 16 : 8;
	used = sheet->address_width + 3 + ROLE_WIDTH + 1 + PERMS_WIDTH +
	       (4 + sheet->swap_column) * FIGURE_WIDTH + 1 + sheet->cells;
	sheet->label_width = MIN(sheet->term->width - used, LABEL_WIDTH_MAX);
}

static void put_figures(const struct sheet *sheet, uint64_t size, const struct vmview_usage *usage)
{
	table_size(sheet->term, size, FIGURE_WIDTH);
	table_size(sheet->term, usage->rss, FIGURE_WIDTH);
	table_size(sheet->term, usage->pss, FIGURE_WIDTH);
	table_size(sheet->term, usage->unshared, FIGURE_WIDTH);
	if (sheet->swap_column)
		table_size(sheet->term, usage->swap, FIGURE_WIDTH);
}

static void show_titles(const struct sheet *sheet, const char *first, const char *second,
			const char *perms, const char *last)
{
	static const char *const figures[] = { "SIZE", "RSS", "PSS", "OWN", "SWAP" };
	struct term *term = sheet->term;

	term_style(term, STYLE_DIM);
	term_right(term, first, sheet->address_width);
	term_put(term, "   ");
	term_left(term, second, ROLE_WIDTH + sheet->label_width + 1);
	term_left(term, perms, PERMS_WIDTH);
	for (unsigned int i = 0; i < 4U + sheet->swap_column; i++)
		term_right(term, figures[i], FIGURE_WIDTH);
	term_line(term, " %s", last);
}

static const char *like_words(enum role role)
{
	static const char *const words[ROLE_COUNT] = {
		[ROLE_TEXT] = "libraries",	     [ROLE_HEAP] = "malloc's mappings",
		[ROLE_STACK] = "thread stacks",	     [ROLE_GUARD] = "guard pages",
		[ROLE_TLS] = "thread-local storage", [ROLE_VDSO] = "vdso and vvar",
		[ROLE_FILE] = "mapped files",	     [ROLE_SHARED] = "shared memory",
		[ROLE_ANON] = "anonymous",	     [ROLE_RESERVED] = "reserved, no access",
	};

	return words[role] ? words[role] : role_meaning(role);
}

/* A question mark fits where "(a guess)" would be cut off. */
static void label_guess(struct sheet *sheet, bool guess)
{
	if (guess)
		g_string_append_c(sheet->label, '?');
	sheet->guessed |= guess;
}

static void label_one(const struct sheet *sheet, const struct row *row)
{
	const struct region *region = space_region(sheet->space, row->first);
	const uint64_t limit = sheet->space->process.stack_limit;
	struct part part = *row->part;

	part.guess = false;
	if (part.role == ROLE_STACK && !part.name && limit != UNKNOWN)
		g_string_printf(sheet->label, "main%s ↓ up to %s",
				sheet->label_width > 24 ? " thread" : "", format_size(limit).text);
	else
		label_append(sheet->label, region, &part, row->range);
}

static void label_like(const struct sheet *sheet, const struct row *row)
{
	const struct part *part = row->part;
	const struct formatted count = format_count(row->members);

	if (part->role == ROLE_VDSO)
		g_string_assign(sheet->label, like_words(part->role));
	else if (part->role == ROLE_HEAP && part->name)
		g_string_printf(sheet->label, "%s %ss", count.text, part->name);
	else if (part->role == ROLE_STACK || part->role == ROLE_FILE)
		g_string_printf(sheet->label, "%s %s", count.text, like_words(part->role));
	else
		g_string_printf(sheet->label, "%s (%s maps)", part->name ?: like_words(part->role),
				count.text);
}

/* Fills in the sheet's label, and returns the word before it. */
static const char *row_label(struct sheet *sheet, const struct row *row)
{
	const struct object *object = row_object(sheet->space, row);
	GString *label = g_string_truncate(sheet->label, 0);

	if (row->kind == ROW_MMAP) {
		g_string_printf(label,
				sheet->label_width > 24 ? "%s mappings, listed below" :
							  "%s, listed below",
				format_count(row->count).text);
		return "mmap";
	}
	if (row->kind == ROW_OBJECT && object) {
		g_string_append(label, object_label(object));
		return object->kind == OBJECT_LIBRARY	  ? "lib" :
		       object->kind == OBJECT_INTERPRETER ? "loader" :
							    "exe";
	}
	if (row->members > 1)
		label_like(sheet, row);
	else
		label_one(sheet, row);
	label_guess(sheet, row->part->guess);
	return row->part->role == ROLE_RESERVED ? "spare" : role_name(row->part->role);
}

static void show_row(struct sheet *sheet, const struct row *row)
{
	struct term *term = sheet->term;
	const unsigned int label_end = sheet->address_width + 3 + ROLE_WIDTH + sheet->label_width;

	term_right(term, format_hex(row->range.start).text, sheet->address_width);
	term_put(term, " ┃ ");
	term_style(term, row->kind == ROW_ONE || row->kind == ROW_LIKE ?
				 role_style(row->part->role) :
				 STYLE_PLAIN);
	term_left(term, row_label(sheet, row), ROLE_WIDTH);
	term_style(term, STYLE_PLAIN);
	/* A kernel address is longer than the others. */
	term_left(term, sheet->label->str, label_end - MIN(term->column, label_end - 1));
	term_goto(term, term->column + 1);
	term_left(term, row->perms, PERMS_WIDTH);
	put_figures(sheet, row->size, &row->usage);
	term_goto(term, term->column + 1);
	sheet->drawn |= picture_draw(term, sheet->space, row->range, sheet->cells);
	term_newline(term);
}

static void show_hole(const struct sheet *sheet, uint64_t size, uint64_t smallest)
{
	if (size < smallest)
		return;
	term_style(sheet->term, STYLE_DIM);
	term_goto(sheet->term, sheet->address_width);
	term_put(sheet->term, " ┊ ");
	term_put(sheet->term, format_size(size).text);
	term_put(sheet->term, " unused");
	term_newline(sheet->term);
}

static void show_kernel(const struct sheet *sheet)
{
	const struct process *process = &sheet->space->process;
	struct term *term = sheet->term;

	term_goto(term, sheet->address_width);
	term_put(term, " ┃ ");
	term_styled(term, role_style(ROLE_KERNEL), "kernel ");
	term_line(term, "from %s up; closed to user code",
		  format_hex(x86_kernel_start(process->levels)).text);
	term_style(term, STYLE_DIM);
	term_goto(term, sheet->address_width);
	term_line(term, " ┊ no addresses between; user space ends at %s",
		  format_hex(x86_user_end(process->levels, process->word_size)).text);
}

/* `rows` is NULL for a row for each region: there may be too many to keep. */
static void show_rows(struct sheet *sheet, const GArray *rows, uint64_t smallest_hole)
{
	const uint64_t kernel = x86_kernel_start(sheet->space->process.levels);
	uint64_t above = 0;

	show_titles(sheet, "START", "ROLE   WHAT", "MAY",
		    sheet->cells > 8 ? "PAGES, LOW→HIGH" : "PAGES →");
	for (unsigned int i = rows ? rows->len : sheet->space->regions->len; i--;) {
		const struct row row =
			rows ? g_array_index(rows, struct row, i) : outline_region(sheet->space, i);

		if (above)
			show_hole(sheet, above - row.range.end, smallest_hole);
		else if (row.range.start < kernel)
			show_kernel(sheet);
		show_row(sheet, &row);
		above = row.range.start < kernel ? row.range.start : 0;
	}
	if (!above)
		return;
	term_style(sheet->term, STYLE_DIM);
	term_right(sheet->term, "0", sheet->address_width);
	term_line(sheet->term, " ┊ %s unused, so NULL faults", format_size(above).text);
}

static void purpose_label(GString *label, const struct purpose *purpose, unsigned int singled_out)
{
	if (purpose->name && purpose->role == ROLE_STACK)
		g_string_printf(label, "stack%s of %s%s", plural(purpose->count), purpose->name,
				plural(purpose->count));
	else if (purpose->name)
		g_string_printf(label, "%s%s", purpose->name,
				purpose->role == ROLE_HEAP ? plural(purpose->count) : "");
	else if (purpose->block_size)
		g_string_printf(label, "unnamed block%s of %s", plural(purpose->count),
				format_size(purpose->block_size).text);
	else
		g_string_printf(label, "%s%s", singled_out & (1U << purpose->role) ? "other " : "",
				like_words(purpose->role));
}

static void show_purposes(struct sheet *sheet)
{
	g_autoptr(GArray) purposes = purpose_list(sheet->space, PURPOSES_SINGLED_OUT);
	struct term *term = sheet->term;
	unsigned int singled_out = 0;

	array_for_each(const struct purpose, purpose, purposes)
		if ((purpose->name || purpose->block_size) && purpose->role != ROLE_STACK)
			singled_out |= 1U << purpose->role;
	term_newline(term);
	show_titles(sheet, "MAPS", "MMAP, BY PURPOSE", "", "OF RSS");
	array_for_each(const struct purpose, purpose, purposes) {
		purpose_label(sheet->label, purpose, singled_out);
		label_guess(sheet, purpose->guess);
		term_right(term, format_count(purpose->count).text, sheet->address_width);
		term_put(term, "   ");
		term_left(term, sheet->label->str,
			  ROLE_WIDTH + sheet->label_width + 1 + PERMS_WIDTH);
		put_figures(sheet, purpose->size, &purpose->usage);
		term_line(term, " %5.0f%%",
			  100.0 * (double)purpose->usage.rss / (double)MAX(sheet->total.rss, 1));
	}
}

static void show_remarks(const struct sheet *sheet, enum fold fold)
{
	const struct process *process = &sheet->space->process;
	struct term *term = sheet->term;

	picture_legend(term, sheet->drawn);
	term_paragraph(
		term, 1,
		"MAY: read, write, execute; private or shared. RSS: in RAM. "
		"PSS: with each shared page divided among its users. OWN: mapped by nobody else.");
	if (sheet->total.huge)
		term_paragraph(term, 1, "%s of the RSS is in 2M pages.",
			       format_size(sheet->total.huge).text);
	if (fold > FOLD_PARTS)
		term_paragraph(term, 1, "%s mappings are folded here; --all gives each a row.",
			       format_count(sheet->space->regions->len).text);
	if (sheet->space->saved_at)
		term_paragraph(term, 1, "From a snapshot of %s.",
			       format_time(sheet->space->saved_at).text);
	else
		term_paragraph(term, 1, "Next: vmview pages %d stack    vmview addr %d SYMBOL",
			       process->pid, process->pid);
}

void map_show(struct term *term, const struct space *space, bool all)
{
	g_autoptr(GString) label = g_string_new(NULL);
	struct sheet sheet = { term, space, space_usage(space), .label = label };
	enum fold fold = FOLD_NONE;
	g_autoptr(GArray) rows = all ? NULL : outline_fit(space, ROWS_MAX, &fold);

	choose_columns(&sheet);
	show_heading(&sheet);
	show_rows(&sheet, rows, fold > FOLD_PARTS ? MIB : PAGE_BYTES);
	if (fold >= FOLD_MMAP)
		show_purposes(&sheet);
	term_newline(term);
	if (sheet.total.hugetlb)
		term_paragraph(term, 1, "Another %s is in hugetlb pages, which RSS leaves out.",
			       format_size(sheet.total.hugetlb).text);
	if (!term->brief)
		show_remarks(&sheet, fold);
	if (sheet.guessed)
		term_paragraph(term, 1, "A name that ends in ? is a guess.");
	view_notes(term, space);
}
