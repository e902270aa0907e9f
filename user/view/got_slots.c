// SPDX-License-Identifier: GPL-2.0
#include "view/got_slots.h"

#include "elf/demangle.h"
#include "elf/place_words.h"
#include "view/got_words.h"
#include "view/table.h"

#define FOLDED_ROWS 30
#define NAME_WIDTH_MIN 8
#define NAME_WIDTH_MAX 32
#define MEANING_WIDTH_MIN 28
#define TYPE_WIDTH 10

enum mark {
	MARK_CALLED,
	MARK_WAITING,
	MARK_LOCKED,
	MARK_WRITABLE,
	MARK_COPY,
	MARK_CONSTANT,
	MARK_UNKNOWN,
	MARKS,
};

static const struct {
	const char *glyph, *meaning;
	enum style style;
} marks[MARKS] = {
	[MARK_CALLED] = { "●", "bound on first call", STYLE_GREEN },
	[MARK_WAITING] = { "○", "waiting", STYLE_YELLOW },
	[MARK_LOCKED] = { "■", "bound at load, now read-only", STYLE_BLUE },
	[MARK_WRITABLE] = { "+", "bound at load, still writable", STYLE_MAGENTA },
	[MARK_COPY] = { "=", "copied variable", STYLE_CYAN },
	[MARK_CONSTANT] = { "·", "has no relocation", STYLE_DIM },
	[MARK_UNKNOWN] = { "?", "unknown", STYLE_RED },
};

struct table {
	struct term *term;
	const struct space *space;
	const struct linked *linked;
	struct slots_seen *seen;
	GString *text;
	unsigned int name_width, offset_width, slot_width, address_width; /* each with its gap */
};

static enum mark slot_mark(const struct linked *linked, const struct got_slot *slot)
{
	if (slot->resolution == RESOLUTION_UNREAD)
		return MARK_UNKNOWN;
	if (!slot->relocation.type)
		return MARK_CONSTANT;
	if (slot->resolution <= RESOLUTION_UNRELOCATED)
		return MARK_WAITING;
	if (slot_is(slot, RELOCATION_COPY))
		return MARK_COPY;
	if (slot_is(slot, RELOCATION_JUMP_SLOT) && linked->lazy)
		return MARK_CALLED;
	return slot->writable ? MARK_WRITABLE : MARK_LOCKED;
}

/* Nothing is cut: what does not fit goes on a line of its own. */
static void put_meaning(const struct table *table, const struct got_slot *slot)
{
	struct term *term = table->term;
	const unsigned int column = term->column;
	unsigned int width;

	g_string_truncate(table->text, 0);
	got_slot_append_meaning(table->text, table->space, table->linked, slot);
	table->seen->displaced |= slot->displaced != NULL;
	if (slot->resolution == RESOLUTION_IFUNC) {
		table->seen->ifunc = true;
		table->seen->nameless_ifunc |= slot->holder && !slot->pointee;
	}
	width = term_text_width(term, table->text->str);
	if (column + width > term->width) {
		term_newline(term);
		term_goto(term, MIN(column, term->width - MIN(width, term->width - 5)));
	}
	if (slot->displaced || slot->resolution == RESOLUTION_ELSEWHERE)
		term_style(term, STYLE_RED);
	term_put(term, table->text->str);
	term_newline(term);
}

/* Offsets from the thread pointer are negative, and would not fit a column as they are. */
static struct formatted format_value(const struct got_slot *slot)
{
	const uint64_t magnitude = slot->relocation.type && slot->relocation.type->size == 4 ?
					   (uint32_t)-slot->value :
					   -slot->value;
	struct formatted result = { "?" };

	if (slot->resolution == RESOLUTION_UNREAD)
		return result;
	if (!slot_is(slot, RELOCATION_TLS_THREAD) || !magnitude || magnitude > INT32_MAX)
		return format_hex(slot->value);
	snprintf(result.text, sizeof(result.text), "-%" PRIx64, magnitude);
	return result;
}

static void put_mark(const struct table *table, enum mark mark)
{
	table->seen->marks |= 1U << mark;
	term_goto(table->term, 1);
	term_styled(table->term, marks[mark].style, marks[mark].glyph);
	term_goto(table->term, 3);
}

static void got_row(const struct table *table, const struct got_slot *slot, const char *name)
{
	const enum mark mark = slot_mark(table->linked, slot);
	const struct stub *stub = &slot->relocation.stub;
	struct slots_seen *seen = table->seen;
	struct term *term = table->term;

	if (mark == MARK_CALLED && stub->size && slot->provider && !seen->called)
		seen->called = slot;
	if (slot->resolution == RESOLUTION_WAITING && stub->size && !seen->uncalled)
		seen->uncalled = slot;
	seen->stub |= stub->size != 0;
	put_mark(table, mark);
	table_cell(term, name ?: "-", table->name_width);
	table_cell(term, stub->size ? format_hex(stub->start).text : "-", table->offset_width);
	table_cell(term, format_hex(slot->address).text, table->slot_width);
	table_cell(term, format_value(slot).text, table->address_width);
	put_meaning(table, slot);
}

static unsigned int hex_width(uint64_t largest)
{
	return (unsigned int)strlen(format_hex(largest).text) + 1;
}

static struct table table_begin(struct term *term, const struct space *space,
				const struct linked *linked, struct slots_seen *seen, GString *text)
{
	return (struct table){ term,
			       space,
			       linked,
			       seen,
			       text,
			       .slot_width =
				       MAX(hex_width(linked->object->end), sizeof("GOT SLOT")),
			       .address_width = space->process.word_size == 4 ? 10 : 13 };
}

static void fit_names(struct table *table, const GArray *slots)
{
	const unsigned int others =
		3 + table->offset_width + table->slot_width + table->address_width;
	const unsigned int room = CLAMP((int)(table->term->width - others) - MEANING_WIDTH_MIN,
					NAME_WIDTH_MIN, NAME_WIDTH_MAX);

	table->name_width = MAX(table->name_width, NAME_WIDTH_MIN);
	array_for_each(const struct got_slot, slot, slots)
		if (slot->symbol && strnlen(slot->symbol, room) >= table->name_width)
			table->name_width = MIN(strnlen(slot->symbol, room) + 1, room);
}

/* Functions that the code calls come first, as they are what most people look for. */
static GPtrArray *got_rows(const struct linked *linked, bool folded, const struct got_slot **weak,
			   unsigned int *weak_count)
{
	GPtrArray *rows = g_ptr_array_sized_new(linked->got->len);

	array_for_each(struct got_slot, slot, linked->got)
		if (slot->relocation.plt_index >= 0)
			g_ptr_array_add(rows, slot);
	array_for_each(struct got_slot, slot, linked->got) {
		if (slot->relocation.plt_index >= 0)
			continue;
		if (!folded || slot->resolution != RESOLUTION_NOWHERE)
			g_ptr_array_add(rows, slot);
		else if (!(*weak_count)++)
			*weak = slot;
	}
	array_for_each(struct got_slot, slot, linked->copies)
		g_ptr_array_add(rows, slot);
	array_for_each(struct got_slot, slot, linked->constants)
		if (!folded)
			g_ptr_array_add(rows, slot);
	return rows;
}

static void got_heading(struct table *table)
{
	struct term *term = table->term;
	const struct linked *linked = table->linked;

	table->offset_width = sizeof("STUB");
	array_for_each(const struct got_slot, slot, linked->got)
		table->offset_width =
			MAX(table->offset_width, hex_width(slot->relocation.stub.start));
	table->offset_width = MIN(table->offset_width, table->address_width);
	fit_names(table, linked->got);
	fit_names(table, linked->copies);
	term_goto(term, 3);
	term_style(term, STYLE_BOLD);
	table_cell(term, "SYMBOL", table->name_width);
	table_cell(term, "STUB", table->offset_width);
	table_cell(term, "GOT SLOT", table->slot_width);
	table_cell(term, "HOLDS", table->address_width);
	term_line(term, "WHICH IS");
}

void slots_show_got(struct term *term, const struct space *space, const struct linked *linked,
		    bool folded, struct slots_seen *seen)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct table table = table_begin(term, space, linked, seen, text);
	const struct got_slot *weak = NULL;
	unsigned int weak_count = 0, shown;
	g_autoptr(GPtrArray) rows = got_rows(linked, folded, &weak, &weak_count);

	if (!rows->len && !weak) {
		term_line(term, "   It has no GOT slots.");
		return;
	}
	got_heading(&table);
	shown = folded && rows->len > FOLDED_ROWS + 1 ? FOLDED_ROWS : rows->len;
	for (unsigned int i = 0; i < shown; i++) {
		const struct got_slot *slot = g_ptr_array_index(rows, i);

		got_row(&table, slot, demangle(slot->symbol));
	}
	if (shown < rows->len) {
		term_line(term, "   … and %s more rows: add --got",
			  format_count(rows->len - shown + weak_count).text);
	} else if (weak) {
		g_autofree char *name = g_strdup_printf("%u symbols", weak_count);

		got_row(&table, weak, weak_count > 1 ? name : demangle(weak->symbol));
	}
}

static void relocation_row(const struct table *table, const struct got_slot *slot)
{
	const struct relocation *relocation = &slot->relocation;
	struct term *term = table->term;

	term_goto(term, 1);
	table_cell(term, format_hex(slot->address).text, table->slot_width);
	table_cell(term, relocation->type->short_name, TYPE_WIDTH);
	table_cell(term, format_hex(slot->in_file).text, table->offset_width);
	table_cell(term, format_value(slot).text, table->address_width);
	if (slot->symbol && !slot_is(slot, RELOCATION_IRELATIVE)) {
		term_put(term, demangle(slot->symbol));
		if (slot_addend(slot))
			term_printf(term, "%c0x%" PRIx64, relocation->addend < 0 ? '-' : '+',
				    relocation->addend < 0 ? -(uint64_t)relocation->addend :
							     (uint64_t)relocation->addend);
		term_put(term, ": ");
	} else if (slot_is(slot, RELOCATION_RELATIVE) &&
		   slot->in_file != (uint64_t)relocation->addend) {
		term_printf(term, "base+0x%" PRIx64 ": ", (uint64_t)relocation->addend);
	}
	put_meaning(table, slot);
}

void slots_show_relocations(struct term *term, const struct space *space,
			    const struct linked *linked, struct slots_seen *seen)
{
	g_autoptr(GString) text = g_string_new(NULL);
	struct table table = table_begin(term, space, linked, seen, text);

	if (!linked->relocations->len) {
		term_line(term, "   It has no relocations.");
		return;
	}
	table.offset_width = MAX(hex_width(linked->object->end - linked->object->bias), 9);
	term_goto(term, 1);
	term_style(term, STYLE_BOLD);
	table_cell(term, "ADDRESS", table.slot_width);
	table_cell(term, "TYPE", TYPE_WIDTH);
	table_cell(term, "IN FILE", table.offset_width);
	table_cell(term, "NOW", table.address_width);
	term_line(term, "WHICH IS");
	array_for_each(const struct got_slot, slot, linked->relocations)
		relocation_row(&table, slot);
}

/* One call's way from the caller to the library. */
static void legend_call(struct term *term, const struct got_slot *slot)
{
	g_autoptr(GString) way = g_string_new(NULL);
	const enum mark mark = slot->resolution == RESOLUTION_WAITING ? MARK_WAITING : MARK_CALLED;

	g_string_printf(way, "call %s@plt ─▶ jmp *slot ─▶ ", demangle(slot->symbol));
	if (mark == MARK_WAITING)
		g_string_append_printf(
			way, "push %zu ─▶ ld.so fills the slot ─▶ ",
			(size_t)slot->relocation.plt_index *
				(slot->relocation.type->size == 4 ? sizeof(Elf32_Rel) : 1));
	if (slot->provider)
		g_string_append_printf(way, "%s ", object_short_name(slot->provider->object));
	term_goto(term, 1);
	term_styled(term, marks[mark].style, marks[mark].glyph);
	term_paragraph(term, 3, "%s%s", way->str, demangle(slot->symbol));
}

void slots_legend(struct term *term, const struct slots_seen *seen)
{
	if (term->brief || !(seen->marks || seen->ifunc || seen->displaced))
		return;
	term_newline(term);
	for (enum mark mark = 0; mark < MARKS; mark++)
		if (seen->marks & 1U << mark)
			term_legend(term, marks[mark].style, marks[mark].glyph,
				    marks[mark].meaning);
	if (seen->marks)
		term_newline(term);
	if (seen->stub)
		term_paragraph(term, 1,
			       "STUB: the PLT code that jumps through the slot, at "
			       "objdump's address for it.");
	if (seen->ifunc)
		term_paragraph(
			term, 1, "IFUNC: the library picked the version that suits this CPU.%s",
			seen->nameless_ifunc ?
				" Only its debug symbols (for libc, libc6-dbg) name each one." :
				"");
	if (seen->displaced)
		term_paragraph(term, 1,
			       "Interposed: an object earlier in the search order has a "
			       "symbol of the same name.");
	if (seen->called || seen->uncalled)
		term_newline(term);
	if (seen->called)
		legend_call(term, seen->called);
	if (seen->uncalled)
		legend_call(term, seen->uncalled);
}
