// SPDX-License-Identifier: GPL-2.0
#include "view/frame_slots.h"

#include "elf/place_words.h"
#include "view/frames.h"
#include "view/ladder.h"

/* How many words with no name are drawn in a row. */
#define WORDS_AMONG_VARIABLES 4
#define WORDS_IN_PROGRAM 12
#define WORDS_IN_LIBRARY 1
#define WORDS_STALE 4

struct sketch {
	GArray *ladder;
	const struct x86_abi *abi;
	const struct frame *frame;
	const struct frame_contents *contents;
	bool is_innermost, all;
	bool is_below_sp;
};

static const char *register_name(const struct sketch *sketch, unsigned int number)
{
	return sketch->abi->registers[number].name;
}

static char *relative(const struct sketch *sketch, uint64_t address)
{
	const uint64_t pointer = sketch->contents->frame_pointer;
	const char *base =
		register_name(sketch, pointer == UNKNOWN ? sketch->abi->sp : sketch->abi->bp);
	const int64_t offset =
		(int64_t)(address - (pointer == UNKNOWN ? sketch->frame->sp : pointer));

	return offset ? g_strdup_printf("%s%+" PRId64, base, offset) : g_strdup(base);
}

static void add_title(const struct sketch *sketch)
{
	const struct range extent = sketch->contents->extent;
	const struct frame *frame = sketch->frame;
	const struct code_point *code = frame->code;
	g_autofree char *name = frame_name(frame), *line = source_line_words(code->source);
	GString *title = g_string_new(frame->method == FRAME_SIGNAL ? "signal frame" : name);
	struct rung rung = { RUNG_TITLE, .style = line ? STYLE_BOLD : STYLE_PLAIN };

	if (frame->method != FRAME_SIGNAL && (line || code->function))
		g_string_append_printf(title, "  %s", line ?: object_short_name(code->object));
	rung.name = g_string_free(title, false);
	if (extent.end > extent.start)
		rung_remark(&rung, "%s bytes", format_count(extent.end - extent.start).text);
	if (frame->method == FRAME_SIGNAL)
		rung_remark(&rung, "pushed by the kernel");
	else if (frame->method == FRAME_POINTER)
		rung_remark(&rung, "found by frame pointer");
	else if (frame->method == FRAME_GUESS)
		rung_remark(&rung, "no unwind table: a guess");
	if (frame->is_interrupted && !sketch->is_innermost)
		rung_remark(&rung, "interrupted by a signal");
	ladder_add(sketch->ladder, &rung);
}

static void add_inlined(const struct sketch *sketch)
{
	const GArray *calls = sketch->frame->code->inlined;

	for (unsigned int i = calls->len; i--;) {
		const struct inlined_call *call = &g_array_index(calls, struct inlined_call, i);
		g_autofree char *line = source_line_words(call->source);

		ladder_add(sketch->ladder,
			   &(struct rung){
				   RUNG_TEXT, STYLE_BOLD,
				   .name = g_strdup_printf("→ %s  %s", call->function, line ?: ""),
				   .remark = g_strdup("inlined: it has no frame") });
	}
}

static void describe_variable(struct rung *rung, const struct variable *variable)
{
	const bool is_array = g_str_has_suffix(variable->type, "]") && !variable->is_pointer;

	rung->style = variable->is_unset || !variable->value ? STYLE_DIM : STYLE_YELLOW;
	rung->name =
		g_strconcat(variable->name, is_array ? strchr(variable->type, '[') : NULL, NULL);
	rung->value = g_strdup(variable->value ?: "?");
	if (variable->points_at)
		rung_remark(rung, "→ %s", variable->points_at);
	else
		rung_remark(rung, "%s", variable->value ? variable->type : variable->why_unknown);
	if (variable->inlined_in)
		rung_remark(rung, "%s's", variable->inlined_in);
	if (variable->is_unset)
		rung_remark(rung, "not set yet");
	if (variable->came_in)
		rung_remark(rung, "%s in %s", variable->is_unset ? "still" : "came",
			    variable->came_in);
}

static void add_slotless(const struct sketch *sketch, const struct variable *variable)
{
	struct rung rung = { .where = g_strdup(variable->register_name) };

	describe_variable(&rung, variable);
	if (variable->home == HOME_REGISTER && variable->value)
		rung_remark(&rung, "in a register");
	else if (variable->home == HOME_COMPUTED)
		rung_remark(&rung, "has no slot");
	else if (variable->home == HOME_MEMORY && !variable->is_unset)
		rung_remark(&rung, "at 0x%" PRIx64, variable->address);
	ladder_add(sketch->ladder, &rung);
}

static char *word_value(const struct slot *slot, unsigned int word_size)
{
	if (slot->size > word_size)
		return g_strdup_printf("%s %s", format_size(slot->size).text,
				       slot->is_known ? "of zeros" : "not read");
	return slot->is_known ? g_strdup_printf("0x%" PRIx64, slot->word) :
				g_strdup("? (not in RAM)");
}

static void describe_saved(const struct sketch *sketch, struct rung *rung, const struct slot *slot)
{
	rung->name = g_strconcat("saved ", slot->saved_register, NULL);
	rung->style = STYLE_BLUE;
	rung->is_link = slot->address == sketch->contents->frame_pointer;
	rung->link = slot->word;
}

static void describe_word(const struct sketch *sketch, struct rung *rung, const struct slot *slot)
{
	rung->value = word_value(slot, sketch->abi->word_size);
	if (slot->points_at)
		rung_remark(rung, "→ %s", slot->points_at);
	if (slot->kind == SLOT_SAVED) {
		describe_saved(sketch, rung, slot);
	} else if (slot->kind == SLOT_RETURN) {
		rung->name = g_strdup("return to");
		rung->style = slot->points_at ? STYLE_CYAN : STYLE_RED;
		if (slot->is_known && !slot->points_at)
			rung_remark(rung, "→ no code at all");
	} else if (slot->kind == SLOT_CANARY) {
		rung->name = g_strdup("canary");
		rung->style = slot->is_overwritten ? STYLE_RED : STYLE_GREEN;
		rung_remark(rung, slot->is_overwritten ? "OVERWRITTEN from below" :
							 "checked before return");
	} else {
		rung->name = g_strdup(slot->kind == SLOT_STALE ? "(stale)" : "(unnamed)");
		rung->style = STYLE_DIM;
	}
}

static void add_red_zone(struct sketch *sketch)
{
	const char *sp = register_name(sketch, sketch->abi->sp);
	struct rung rung = { RUNG_DASHES, .style = STYLE_DIM };

	if (sketch->abi->red_zone) {
		rung.name = g_strdup("red zone");
		rung_remark(&rung, "%u bytes below %s, for a function that calls nothing",
			    sketch->abi->red_zone, sp);
	} else {
		rung.name = g_strdup_printf("below %s", sp);
		rung_remark(&rung, "left by earlier calls");
	}
	ladder_add(sketch->ladder, &rung);
	sketch->is_below_sp = true;
}

static struct rung rung_begin(struct sketch *sketch, uint64_t address)
{
	struct rung rung = { .address = address, .where = relative(sketch, address) };
	const bool at_bp = address == sketch->contents->frame_pointer;

	if (address < sketch->frame->sp && !sketch->is_below_sp)
		add_red_zone(sketch);
	if (sketch->is_innermost && address == sketch->frame->sp)
		rung_remark(&rung, "◀ %s%s%s", register_name(sketch, sketch->abi->sp),
			    at_bp ? ", " : "", at_bp ? register_name(sketch, sketch->abi->bp) : "");
	else if (sketch->is_innermost && at_bp)
		rung_remark(&rung, "◀ %s", register_name(sketch, sketch->abi->bp));
	return rung;
}

/* Part of a word between two variables is padding. */
static bool is_worth_a_row(const struct sketch *sketch, const struct slot *slot)
{
	return sketch->all || slot->kind < SLOT_UNNAMED || slot->size >= sketch->abi->word_size ||
	       slot->address == sketch->frame->sp;
}

static void add_slot(struct sketch *sketch, const struct slot *slot)
{
	struct rung rung;

	if (!is_worth_a_row(sketch, slot))
		return;
	rung = rung_begin(sketch, slot->address);
	if (slot->variable)
		describe_variable(&rung, slot->variable);
	else
		describe_word(sketch, &rung, slot);
	if (slot->kind == SLOT_ARGUMENT && slot->address >= sketch->frame->cfa)
		rung_remark(&rung, "pushed by the caller");
	ladder_add(sketch->ladder, &rung);
}

static void add_folded(struct sketch *sketch, const struct slot *first, const struct slot *end)
{
	struct rung rung;

	if (end - first == 1)
		add_slot(sketch, first);
	if (end - first <= 1)
		return;
	rung = rung_begin(sketch, end[-1].address);
	rung.style = STYLE_DIM;
	rung.name = g_strdup(first->kind == SLOT_STALE ? "(stale)" : "(unnamed)");
	rung.value = g_strdup_printf("… %s",
				     format_size(first->address + first->size - rung.address).text);
	ladder_add(sketch->ladder, &rung);
}

static unsigned int words_allowed(const struct sketch *sketch, enum slot_kind kind)
{
	const struct object *object = sketch->frame->code->object;

	if (sketch->all)
		return UINT_MAX;
	if (kind == SLOT_STALE)
		return WORDS_STALE;
	if (sketch->contents->variables)
		return WORDS_AMONG_VARIABLES;
	return object && object->kind != OBJECT_EXECUTABLE ? WORDS_IN_LIBRARY : WORDS_IN_PROGRAM;
}

/* Of a long run, the words worth a row are those that point at something. */
static void add_unnamed(struct sketch *sketch, const struct slot *first, const struct slot *end)
{
	const unsigned int allowed = words_allowed(sketch, first->kind);
	const bool fits = (size_t)(end - first) <= allowed;
	unsigned int shown = 0;

	for (const struct slot *slot = first; slot < end; slot++) {
		if (!fits && (!slot->points_at || shown++ >= allowed / 2))
			continue;
		add_folded(sketch, first, slot);
		add_slot(sketch, slot);
		first = slot + 1;
	}
	add_folded(sketch, first, end);
}

void frame_slots_add_rungs(GArray *ladder, const struct backtrace *backtrace, unsigned int index,
			   const struct frame_contents *contents, bool all)
{
	struct sketch sketch = {
		ladder,	  backtrace->abi, &g_array_index(backtrace->frames, struct frame, index),
		contents, !index,	  .all = all
	};
	const struct slot *slots = (const struct slot *)contents->slots->data;

	add_title(&sketch);
	add_inlined(&sketch);
	if (contents->variables) {
		array_for_each(const struct variable, variable, contents->variables)
			if (!variable->has_slot)
				add_slotless(&sketch, variable);
	}
	for (unsigned int at = 0, end; at < contents->slots->len; at = end) {
		end = at + 1;
		if (slots[at].kind < SLOT_UNNAMED) {
			add_slot(&sketch, &slots[at]);
			continue;
		}
		while (end < contents->slots->len && slots[end].kind == slots[at].kind)
			end++;
		add_unnamed(&sketch, &slots[at], &slots[end]);
	}
}
