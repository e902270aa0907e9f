// SPDX-License-Identifier: GPL-2.0
#include "view/step.h"

#include "model/syscall.h"
#include "view/location.h"

#define WIDE 110 /* from here on there is room for whole addresses */
#define OFFSET_WIDTH 6
#define ADDRESS_WIDTH 13
#define TEXT_WIDTH(term) ((term)->width >= 100 ? 34 : 26)
#define CLASS_WIDTH 11
#define SMALL 100000

struct formatted step_format_value(uint64_t value, unsigned int size)
{
	const int64_t number = sign_extend(value, size < 4 ? 8 : size);
	struct formatted result;

	/* A 32-bit stack reaches up to the last few pages. */
	if (number > -(int64_t)PAGE_BYTES && number < SMALL)
		snprintf(result.text, sizeof(result.text), "%" PRId64, number);
	else
		snprintf(result.text, sizeof(result.text), "%#" PRIx64, value);
	return result;
}

struct formatted step_format_bytes(const struct instruction *instruction, enum field field)
{
	const unsigned int size =
		field < FIELD_COUNT ? instruction->field_sizes[field] : instruction->size;
	const uint8_t *bytes = instruction->bytes;
	struct formatted result = { "" };

	for (enum field earlier = 0; field < FIELD_COUNT && earlier < field; earlier++)
		bytes += instruction->field_sizes[earlier];
	for (unsigned int i = 0; i < size; i++)
		sprintf(result.text + 2 * i, "%02x", bytes[i]);
	return result;
}

static unsigned int text_column(const struct term *term)
{
	return 2 + OFFSET_WIDTH + (term->width >= WIDE ? ADDRESS_WIDTH : 0);
}

static void show_function(struct term *term, const struct location *location)
{
	g_autofree char *title =
		location->function ?
			g_strdup_printf("%s, in %s at %#" PRIx64 " ", location->function,
					location->object, location->address - location->offset) :
			g_strdup_printf("%s, with no symbol, at %#" PRIx64 " ",
					location->object ?: "code outside any object",
					location->address);

	term_styled(term, STYLE_DIM, "── ");
	term_style(term, STYLE_BOLD);
	term_left(term, title, MIN(term_text_width(term, title), term->width - term->column));
	term_style(term, STYLE_DIM);
	term_repeat(term, "─", term->width - term->column);
	term_newline(term);
}

static void show_fields(struct term *term, const struct instruction *instruction)
{
	unsigned int width = 0;

	for (enum field field = 0; field < FIELD_COUNT; field++)
		if (instruction->field_sizes[field])
			width +=
				strlen(field_name(field)) + 2 * instruction->field_sizes[field] + 2;
	if (term->column + width > term->width + 1) {
		term_newline(term);
		term_goto(term, term->width + 1 - MIN(width, term->width));
	}
	for (enum field field = 0; field < FIELD_COUNT; field++) {
		if (!instruction->field_sizes[field])
			continue;
		term_styled(term, STYLE_DIM, field_name(field));
		term_printf(term, ":%s ", step_format_bytes(instruction, field).text);
	}
	term_newline(term);
}

void step_show_instruction(struct term *term, const struct moment *moment,
			   const struct location *previous, bool is_next)
{
	const struct instruction *instruction = &moment->instruction;
	const struct location *location = &moment->location;
	const bool entered = !previous || location->function != previous->function ||
			     location->object != previous->object;
	const unsigned int column = text_column(term);

	if (entered)
		show_function(term, location);
	if (entered || location->source.file != previous->source.file ||
	    location->source.line != previous->source.line)
		location_show_source(term, 0, location);
	term_styled(term, STYLE_GREEN, is_next ? "▶ " : "  ");
	if (term->width >= WIDE)
		term_left(term, format_hex(location->address).text, ADDRESS_WIDTH);
	if (location->function)
		term_printf(term, "+%" PRIu64, location->offset);
	else
		term_printf(term, "…%04" PRIx64, location->address & UINT16_MAX);
	term_goto(term, MAX(column, term->column + 1));
	term_styled(term, is_next ? STYLE_GREEN : STYLE_PLAIN, instruction->text);
	term_goto(term, MAX(column + TEXT_WIDTH(term), term->column + 1));
	term_left(term, instruction_class_name(instruction_class(instruction)), CLASS_WIDTH);
	show_fields(term, instruction);
}

/* Effects share a line while they fit, and a long one wraps. */
G_GNUC_PRINTF(3, 4)
static void effect(struct term *term, enum style style, const char *format, ...)
{
	const unsigned int indent = text_column(term) + 4;
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	if (term->column && term->column + term_text_width(term, text) > term->width)
		term_newline(term);
	term_goto(term, indent);
	term_style(term, style);
	if (term->column + term_text_width(term, text) > term->width) {
		term_paragraph(term, indent, "%s", text);
		return;
	}
	term_put(term, text);
	term_put(term, "   ");
}

/* The last letters of an SSE instruction's name say whether it yields one double or one float. */
static bool format_real(const struct step *step, uint64_t bits, struct formatted *result)
{
	const struct instruction *instruction = &step->before->instruction;
	const bool is_double = g_str_has_suffix(instruction->name, "sd");
	const union {
		uint64_t bits;
		double as_double;
		float as_float;
	} real = { bits };

	if (step->passed || !strstr(instruction->text, "xmm") ||
	    instruction_is(instruction, "p* vp*") ||
	    !(is_double || g_str_has_suffix(instruction->name, "ss")))
		return false;
	g_ascii_formatd(result->text, sizeof(result->text), "%g",
			is_double ? real.as_double : real.as_float);
	return true;
}

static void show_access(struct term *term, const struct step *step, const struct memory_use *access)
{
	static const char *const verbs[] = { "read", "wrote", "popped", "pushed" };
	const bool stores = access->kind == USE_WRITE || access->kind == USE_PUSH;
	struct formatted value = step_format_value(access->value, access->size);

	if (!access->known)
		snprintf(value.text, sizeof(value.text), "%u bytes", access->size);
	else if (!instruction_is(&step->before->instruction, "cvt* vcvt*"))
		format_real(step, access->value, &value);
	if (access->kind >= USE_POP)
		effect(term, STYLE_MAGENTA, "%s %s %s %s%s%s%s", stores ? "↓" : "↑",
		       verbs[access->kind], value.text, access->name ? "(" : "", access->name ?: "",
		       access->name ? ") " : "", stores ? "onto the stack" : "off the stack");
	else
		effect(term, STYLE_BLUE, "%s %s %s %s%s%#" PRIx64, verbs[access->kind], value.text,
		       stores ? "to" : "from", access->name ?: "", access->name ? " at " : "",
		       access->address);
}

static void show_registers(struct term *term, const struct step *step)
{
	const unsigned int word_size = step->before->instruction.word_size;
	const struct x86_abi *abi = x86_abi(word_size);
	struct register_change changes[REGISTERS_MAX];
	const unsigned int count = step_changes(step, changes);

	for (const struct register_change *change = changes; change < changes + count; change++) {
		const int64_t moved = sign_extend(change->after - change->before, word_size);
		const struct formatted value = step_format_value(change->after, word_size);

		if (change->name == abi->registers[abi->sp].name)
			effect(term, STYLE_YELLOW, "%s=%s (%+" PRId64 ")", change->name, value.text,
			       moved);
		else if (word_size == 8 && UINT32_MAX - change->after < PAGE_BYTES - 1)
			effect(term, STYLE_YELLOW, "%s=%s (%s in 32 bits)", change->name,
			       value.text, step_format_value(change->after, 4).text);
		else
			effect(term, STYLE_YELLOW, "%s=%s", change->name, value.text);
	}
}

static void show_vector(struct term *term, const struct step *step, unsigned int index)
{
	const uint64_t *halves = step->after->vectors[index];
	struct formatted real;

	if (format_real(step, halves[0], &real))
		effect(term, STYLE_YELLOW, "xmm%u=%s", index, real.text);
	else if (halves[1])
		effect(term, STYLE_YELLOW, "xmm%u=%#" PRIx64 "%016" PRIx64, index, halves[1],
		       halves[0]);
	else
		effect(term, STYLE_YELLOW, "xmm%u=%#" PRIx64, index, halves[0]);
}

static void show_flags(struct term *term, const struct step *step)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (const struct x86_flag *flag = x86_flags; step->after && flag->name; flag++)
		if (step_flag_changes(step) & flag->mask)
			g_string_append_printf(text, " %s=%d", flag->name,
					       !!(step->after->registers.flags & flag->mask));
	if (text->len)
		effect(term, STYLE_YELLOW, "%s", text->str + 1);
}

static void show_flow(struct term *term, const struct step *step)
{
	const struct instruction *instruction = &step->before->instruction;

	if (step->reason && instruction_class(instruction) == CLASS_BRANCH)
		effect(term, STYLE_BOLD, "%s: %s", step->holds ? "taken" : "not taken",
		       step->reason);
	else if (step->reason)
		effect(term, STYLE_BOLD, "%s: %s", step->holds ? "true" : "false", step->reason);
	else if (step->lands && !step->syscall && instruction_target(instruction) == UNKNOWN)
		effect(term, STYLE_BOLD, "→ %s", step->lands);
}

static void show_syscall(struct term *term, const struct step *step)
{
	const unsigned int word_size = step->before->instruction.word_size;
	const uint64_t result = step->after ? step->after->registers.ax : 0;
	const int code = syscall_error(sign_extend(result, word_size));

	if (step->outcome != STEP_DONE)
		effect(term, STYLE_BOLD, "into the kernel: %s()", step->syscall);
	else
		effect(term, STYLE_BOLD, "into the kernel: %s() = %s%s%s", step->syscall,
		       step_format_value(result, word_size).text, code ? " " : "",
		       code ? errno_name(code) : "");
}

void step_show_effects(struct term *term, const struct step *step)
{
	g_autofree char *outcome = step_outcome_describe(step);

	if (step->passed)
		effect(term, STYLE_BOLD, "ran %s:", step->passed);
	if (step->syscall)
		show_syscall(term, step);
	for (unsigned int i = 0; i < step->access_count; i++)
		show_access(term, step, &step->accesses[i]);
	show_registers(term, step);
	/* A whole call leaves its litter in most of them. */
	for (unsigned int i = 0; step->after && i < (step->passed ? 1 : VECTORS_MAX); i++)
		if (step_changed_vector(step, i))
			show_vector(term, step, i);
	show_flags(term, step);
	show_flow(term, step);
	if (outcome)
		effect(term, STYLE_RED, "%s", outcome);
	else if (step->signal)
		effect(term, STYLE_DIM, "%s arrived, to no effect", signal_name(step->signal));
	if (term->column)
		term_newline(term);
}

void step_show_legend(struct term *term)
{
	term_newline(term);
	term_style(term, STYLE_DIM);
	term_paragraph(
		term, 0,
		"Under each instruction is what it changed. Its bytes: op is the opcode, modrm "
		"and sib pick the registers and the address, disp is an offset, imm a constant "
		"(low byte first), and rex asks for 64 bits or r8 to r15.");
}
