// SPDX-License-Identifier: GPL-2.0
#include "view/ladder.h"

#define MARGIN_COLUMNS_MIN 14
#define NAME_COLUMNS_MIN 12
#define ARROW_COLUMNS 5
#define REMARK_COLUMNS_MIN 16
#define VALUE_LINES_MAX 4
/* "0x" and sixteen digits. */
#define VALUE_COLUMNS_MIN 18

struct drawing {
	struct term *term;
	bool all;
	unsigned int margin, name, value, remark; /* the widths of the columns */
	uint64_t leading; /* the digits that addresses leave out */
	bool is_open; /* the box has its top */
	bool is_linking; /* an arrow is on its way down */
};

static void rung_clear(void *element)
{
	struct rung *rung = element;

	g_free(rung->where);
	g_free(rung->name);
	g_free(rung->value);
	g_free(rung->remark);
}

GArray *ladder_new(void)
{
	GArray *ladder = g_array_new(false, false, sizeof(struct rung));

	g_array_set_clear_func(ladder, rung_clear);
	return ladder;
}

struct rung *ladder_add(GArray *ladder, const struct rung *rung)
{
	g_array_append_val(ladder, *rung);
	return &g_array_index(ladder, struct rung, ladder->len - 1);
}

void rung_remark(struct rung *rung, const char *format, ...)
{
	g_autofree char *before = rung->remark, *clause = NULL;
	va_list args;

	va_start(args, format);
	clause = g_strdup_vprintf(format, args);
	va_end(args);
	rung->remark = before ? g_strconcat(before, "; ", clause, NULL) : g_steal_pointer(&clause);
}

/* Takes from the text as much as fits in the width, up to a space if there is one. */
static char *take_line(const struct term *term, const char **text, unsigned int width)
{
	const char *start = *text, *end = start, *space = NULL;

	for (unsigned int used = 0; *end;) {
		const char *next = g_utf8_find_next_char(end, NULL);
		char character[8] = "";

		memcpy(character, end, MIN((size_t)(next - end), sizeof(character) - 1));
		used += term_text_width(term, character);
		/* An arrow stays with what it points at. */
		if (*end == ' ' && end - start > (ptrdiff_t)strlen("→"))
			space = end;
		if (used > width && end > start)
			break;
		end = next;
	}
	if (*end && space)
		end = space;
	*text = end + strspn(end, " ");
	return g_strndup(start, (size_t)(end - start));
}

static void put_cell(struct term *term, const char **text, unsigned int width)
{
	g_autofree char *line = take_line(term, text, width);

	term_left(term, line, width);
}

static unsigned int box_columns(const struct drawing *drawing)
{
	return drawing->name + 1 + drawing->value;
}

static void put_margin(const struct drawing *drawing, const struct rung *rung)
{
	struct term *term = drawing->term;

	term_style(term, STYLE_DIM);
	if (rung && rung->address)
		term_printf(term, " %04x", (uint16_t)rung->address);
	if (rung && rung->where) {
		term_goto(term, strlen(" 0000 "));
		term_put(term, rung->where);
	}
	term_goto(term, drawing->margin);
	term_style(term, STYLE_PLAIN);
}

/* A row gives the last four digits of its address. This gives the rest, whenever they change. */
static bool put_leading_digits(struct drawing *drawing, uint64_t address)
{
	if (!address || address >> 16 == drawing->leading)
		return false;
	drawing->leading = address >> 16;
	term_style(drawing->term, STYLE_DIM);
	term_printf(drawing->term, " %" PRIx64 "....", drawing->leading);
	return true;
}

static void end_line(const struct drawing *drawing, const char *arrow, const char **remark)
{
	term_style(drawing->term, STYLE_DIM);
	term_left(drawing->term, arrow ?: drawing->is_linking ? "   │" : "", ARROW_COLUMNS);
	term_style(drawing->term, STYLE_PLAIN);
	put_cell(drawing->term, remark, drawing->remark);
	term_newline(drawing->term);
}

static void draw_text(const struct drawing *drawing, const char *text, const char *remark,
		      enum style style)
{
	struct term *term = drawing->term;

	while (*text || *remark) {
		put_margin(drawing, NULL);
		term_put(term, "│ ");
		term_style(term, style);
		put_cell(term, &text, box_columns(drawing));
		term_style(term, STYLE_PLAIN);
		term_put(term, " │");
		end_line(drawing, NULL, &remark);
	}
}

static void draw_rule(struct drawing *drawing, const struct rung *rung)
{
	const char *text = rung->name ?: "", *remark = rung->remark ?: "";
	const char *stroke = rung->kind == RUNG_DASHES ? "╌" : "─";
	struct term *term = drawing->term;
	g_autofree char *title = take_line(term, &text, box_columns(drawing) - 2);
	unsigned int end;

	put_margin(drawing, NULL);
	end = term->column + box_columns(drawing) + 3;
	term_printf(term, "%s%s ", drawing->is_open ? "├" : "┌", stroke);
	term_styled(term, rung->style, title);
	term_put(term, " ");
	term_repeat(term, stroke, end - MIN(end, term->column));
	term_put(term, drawing->is_open ? "┤" : "┐");
	drawing->is_open = true;
	end_line(drawing, NULL, &remark);
	draw_text(drawing, text, remark, rung->style);
}

/* A long name may take the room that a short value leaves. */
static unsigned int name_columns(const struct drawing *drawing, const char *name, const char *value)
{
	const unsigned int width = term_text_width(drawing->term, name);

	return width + term_text_width(drawing->term, value) < box_columns(drawing) ?
		       MAX(width, drawing->name) :
		       drawing->name;
}

static void draw_slot(const struct drawing *drawing, const struct rung *rung, const char *arrow)
{
	const char *name = rung->name ?: "", *value = rung->value ?: "",
		   *remark = rung->remark ?: "";
	const unsigned int left = name_columns(drawing, name, value);
	const unsigned int right = box_columns(drawing) - left - 1;
	struct term *term = drawing->term;

	for (unsigned int line = 1; line == 1 || *name || *value || *remark; line++) {
		put_margin(drawing, line == 1 ? rung : NULL);
		term_put(term, "│ ");
		term_style(term, rung->style);
		put_cell(term, &name, left);
		term_put(term, " ");
		if (line == VALUE_LINES_MAX && !drawing->all) {
			term_left(term, value, right);
			value = "";
		} else {
			put_cell(term, &value, right);
		}
		term_style(term, STYLE_PLAIN);
		term_put(term, " │");
		end_line(drawing, line == 1 ? arrow : NULL, &remark);
	}
}

/* Whether the next saved frame pointer below holds this rung's address. */
static bool is_linked_to(const struct rung *rung, const struct rung *end)
{
	const struct rung *below = rung + 1;

	while (below < end && !below->is_link)
		below++;
	return below < end && below->link == rung->address;
}

static const char *next_arrow(struct drawing *drawing, const struct rung *rung,
			      const struct rung *end)
{
	const bool closes = drawing->is_linking;

	if (!rung->is_link)
		return NULL;
	drawing->is_linking = is_linked_to(rung, end);
	if (drawing->is_linking)
		return closes ? " ◀─┤" : " ◀─╮";
	return closes ? " ──╯" : NULL;
}

static void measure(struct drawing *drawing, const GArray *ladder)
{
	const unsigned int spare = MIN(drawing->term->width, 140) - 80;
	unsigned int used;

	drawing->margin = MARGIN_COLUMNS_MIN;
	array_for_each(const struct rung, rung, ladder)
		if (rung->where)
			drawing->margin =
				MAX(drawing->margin, strlen(" 0000  ") + strlen(rung->where));
	drawing->name = NAME_COLUMNS_MIN + spare / 5;
	drawing->value = VALUE_COLUMNS_MIN + spare / 5;
	used = drawing->margin + box_columns(drawing) + strlen("|  |") + ARROW_COLUMNS;
	drawing->remark = MAX(drawing->term->width, used + REMARK_COLUMNS_MIN) - used;
}

static void draw_rung(struct drawing *drawing, const struct rung *rung, const struct rung *end)
{
	const struct rung *addressed = rung;

	if (rung->kind == RUNG_TEXT) {
		draw_text(drawing, rung->name ?: "", rung->remark ?: "", rung->style);
	} else if (rung->kind == RUNG_SLOT) {
		if (put_leading_digits(drawing, rung->address))
			draw_text(drawing, " ", "", STYLE_PLAIN);
		draw_slot(drawing, rung, next_arrow(drawing, rung, end));
	} else {
		while (addressed + 1 < end && !addressed->address)
			addressed++;
		put_leading_digits(drawing, addressed->address);
		draw_rule(drawing, rung);
	}
}

void ladder_draw(struct term *term, const GArray *ladder, bool all)
{
	struct drawing drawing = { term, .all = all };
	const char *remark = "↓ the stack grows";

	measure(&drawing, ladder);
	array_for_each(const struct rung, rung, ladder)
		draw_rung(&drawing, rung, rung_end);
	put_margin(&drawing, NULL);
	term_put(term, "└");
	term_repeat(term, "─", box_columns(&drawing) + 2);
	term_put(term, "┘");
	end_line(&drawing, NULL, &remark);
}
