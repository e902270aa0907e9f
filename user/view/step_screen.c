// SPDX-License-Identifier: GPL-2.0
#include "view/draft.h"
#include "view/step.h"

#define REGISTER_WIDTH 21
#define STACK_COLUMN (2 * REGISTER_WIDTH)
#define PANEL_ROWS_MIN 9
#define VALUE_WIDTH_MIN 5

/* The title of the panels, the flags and the keys. */
#define FIXED_ROWS 3

static const struct step *step_at(const struct step_screen *screen, unsigned int index)
{
	return g_ptr_array_index(screen->steps, index);
}

static void listing_write(struct term *term, const struct step_screen *screen, unsigned int rows)
{
	const struct moment *next = screen->first;
	const struct location *previous = NULL;

	for (unsigned int i = screen->shown - MIN(screen->shown, rows); i < screen->shown; i++) {
		const struct step *step = step_at(screen, i);

		step_show_instruction(term, step->before, previous, false);
		step_show_effects(term, step);
		previous = &step->before->location;
		next = step->after;
	}
	if (next)
		step_show_instruction(term, next, previous, true);
}

/* The last rows of the listing, which ends with the instruction that is next. */
static void listing_show(const struct term *term, const struct step_screen *screen,
			 unsigned int rows)
{
	g_auto(GStrv) lines = NULL;
	struct draft draft;
	unsigned int count;

	listing_write(draft_begin(&draft, term), screen, rows);
	lines = draft_end_lines(&draft);
	count = g_strv_length(lines);
	for (unsigned int row = rows; row; row--)
		draft_paste(term, row <= count ? lines[count - row] : "");
}

static void register_show(struct term *term, const struct moment *now, const struct moment *before,
			  unsigned int number)
{
	const struct x86_abi *abi = x86_abi(now->instruction.word_size);
	const uint64_t value = x86_register_value(abi, &now->registers, number);
	const bool changed = value != x86_register_value(abi, &before->registers, number);
	const struct formatted text = step_format_value(value, abi->word_size);

	term_style(term, changed && number != abi->ip ? STYLE_YELLOW : STYLE_PLAIN);
	term_printf(term, "%-3s%c", abi->registers[number].name,
		    changed && number != abi->ip ? '*' : ' ');
	term_put(term, text.text + (strlen(text.text) > REGISTER_WIDTH - 5 ? 2 : 0));
	term_style(term, STYLE_PLAIN);
}

static void flags_show(struct term *term, const struct moment *now, const struct moment *before)
{
	term_put(term, "flags");
	for (const struct x86_flag *flag = x86_flags; flag->name; flag++) {
		const bool changed = (now->registers.flags ^ before->registers.flags) & flag->mask;

		if (!strstr("CF PF ZF SF OF", flag->name))
			continue;
		term_style(term, changed ? STYLE_YELLOW : STYLE_PLAIN);
		term_printf(term, " %s=%d%c", flag->name, !!(now->registers.flags & flag->mask),
			    changed ? '*' : ' ');
	}
	term_style(term, STYLE_PLAIN);
}

static bool slot_changed(const struct stack_slot *slot, const struct moment *before)
{
	array_for_each(const struct stack_slot, old, before->stack)
		if (old->address == slot->address && !g_strcmp0(old->label, slot->label))
			return g_strcmp0(old->value, slot->value);
	return false;
}

static void slot_show(struct term *term, const struct stack_slot *slot, const struct moment *now,
		      const struct moment *before)
{
	const bool is_sp = slot->address == now->registers.sp;
	const bool is_bp = slot->address == now->registers.bp;
	const bool changed = slot_changed(slot, before);
	const char *value = slot->value ?: "?";

	term_goto(term, STACK_COLUMN);
	term_styled(term, STYLE_GREEN,
		    is_sp && is_bp ? "sp bp▶" :
		    is_sp	   ? "   sp▶" :
		    is_bp	   ? "   bp▶" :
				     "      ");
	term_style(term, changed ? STYLE_YELLOW : STYLE_PLAIN);
	term_printf(term, "%03" PRIx64 "%c", slot->address & (PAGE_BYTES - 1), changed ? '*' : ' ');
	if (slot->label) {
		const unsigned int room = term->width - term->column;

		term_left(term, slot->label,
			  CLAMP(term_text_width(term, slot->label), room / 2 - 1,
				room - VALUE_WIDTH_MIN - 1));
		term_put(term, " ");
	}
	/* Of an address, the last digits are the ones that tell. */
	if (g_str_has_prefix(value, "0x") && term->column + strlen(value) > term->width) {
		term_put(term, "…");
		value += term->column + strlen(value) - term->width;
	}
	term_left(term, value, term->width - term->column);
}

static void panels_show(struct term *term, const struct moment *now, const struct moment *before,
			unsigned int rows)
{
	const struct x86_abi *abi = x86_abi(now->instruction.word_size);
	const unsigned int half = (abi->count + 1) / 2;

	/* The last of the stack's rows lies beside the flags. */
	for (unsigned int row = 0; row <= rows; row++) {
		if (row < half)
			register_show(term, now, before, row);
		if (row + half < abi->count) {
			term_goto(term, REGISTER_WIDTH);
			register_show(term, now, before, row + half);
		}
		if (row == half)
			flags_show(term, now, before);
		if (rows - row < now->stack->len)
			slot_show(term, &g_array_index(now->stack, struct stack_slot, rows - row),
				  now, before);
		term_newline(term);
	}
}

static void rule_show(struct term *term, const struct moment *now)
{
	term_style(term, STYLE_DIM);
	term_put(term, "── registers (* changed) ");
	term_repeat(term, "─", STACK_COLUMN - term->column);
	term_printf(term, " stack %#" PRIx64 "…, grows ↓ ",
		    (uint64_t)now->registers.sp >> PAGE_BITS);
	term_repeat(term, "─", term->width - term->column);
	term_newline(term);
}

static void keys_show(struct term *term, const struct step_screen *screen)
{
	term_style(term, STYLE_BOLD);
	term_printf(term, "step %u", screen->shown);
	if (screen->shown < screen->steps->len)
		term_printf(term, " of %u", screen->steps->len);
	term_style(term, screen->message ? STYLE_RED : STYLE_PLAIN);
	term_put(term, "   ");
	term_left(term,
		  screen->message ?: "s step   n over   o out   b back   v its output   q quit",
		  term->width - term->column);
	term_newline(term);
}

void step_screen_show(struct term *term, const struct step_screen *screen)
{
	const struct step *last = screen->shown ? step_at(screen, screen->shown - 1) : NULL;
	const struct moment *before = last ? last->before : screen->first;
	const struct moment *now = last && last->after ? last->after : before;
	const unsigned int rows = MAX(PANEL_ROWS_MIN, screen->height * 2 / 5);

	listing_show(term, screen, screen->height - MIN(screen->height, rows + FIXED_ROWS));
	rule_show(term, now);
	panels_show(term, now, before, rows);
	keys_show(term, screen);
}
