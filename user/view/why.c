// SPDX-License-Identifier: GPL-2.0
#include "view/why.h"

#include "elf/place_words.h"
#include "model/syscall.h"
#include "view/frames.h"
#include "view/json_fields.h"
#include "view/location.h"

#define INDENT 2
#define CALLS_SHOWN 16
#define NAME_WIDTH 30

static void evidence_show(struct term *term, const struct crash *crash)
{
	const struct location *own = &crash->own;
	g_autofree char *line = source_line_words(own->source);
	g_autofree char *place =
		line ? g_strdup_printf("%s %s", own->function ?: own->object, line) :
		       location_words(own);
	const unsigned int width = term_text_width(term, place);

	if (INDENT + term_text_width(term, crash->evidence) + INDENT + width > term->width) {
		term_paragraph(term, INDENT, "%s", crash->evidence);
		term_paragraph(term, INDENT, "in %s", place);
		return;
	}
	term_goto(term, INDENT);
	term_put(term, crash->evidence);
	term_goto(term, MAX(term->column + INDENT, 80 - MIN(width, 80)));
	term_styled(term, STYLE_CYAN, place);
	term_newline(term);
}

static void register_show(struct term *term, const struct crash *crash, const char *name)
{
	uint64_t value;

	if (name && g_strcmp0(name, "rip") && x86_register_read(&crash->registers, name, &value))
		term_printf(term, "   %s=%#" PRIx64, name, value);
}

/* Whether an instruction failed, rather than a signal came or a jump found none. */
static bool has_instruction(const struct crash *crash)
{
	return signal_is_fault(&crash->signal) && !(crash->attempt.access == ACCESS_EXECUTE &&
						    crash->attempt.address == crash->registers.ip);
}

static void instruction_show(struct term *term, const struct crash *crash)
{
	const struct instruction *instruction = &crash->instruction;
	const struct operand *operand = &instruction->operands[MAX(crash->attempt.operand, 0)];
	g_autofree char *place = location_words(&crash->location);

	term_goto(term, INDENT);
	term_styled(term, STYLE_CYAN, place);
	term_printf(term, "  %s", instruction->text);
	term_style(term, STYLE_YELLOW);
	register_show(term, crash, operand->base);
	register_show(term, crash, operand->index);
	term_newline(term);
}

static void call_show(struct term *term, const char *function, struct source_line source,
		      const char *otherwise)
{
	g_autofree char *line = source_line_words(source);

	term_goto(term, INDENT);
	term_put(term, "in ");
	term_put(term, function);
	term_goto(term, MAX(NAME_WIDTH, term->column + INDENT));
	term_styled(term, STYLE_CYAN, line ?: otherwise);
}

static void frame_show(struct term *term, const struct frame *frame, unsigned int times)
{
	const struct code_point *code = frame->code;
	g_autofree char *name = frame_name(frame);

	array_for_each(const struct inlined_call, call, code->inlined) {
		call_show(term, call->function, call->source, "");
		term_line(term, "  inlined");
	}
	call_show(term, frame->method == FRAME_SIGNAL ? "(a signal's frame)" : name, code->source,
		  code->object && code->function ? object_short_name(code->object) : "");
	if (times > 1)
		term_printf(term, "  × %s", format_count(times).text);
	term_newline(term);
}

static void calls_show(struct term *term, const struct crash *crash)
{
	const struct backtrace *backtrace = crash->backtrace;
	unsigned int index = crash->first_frame;

	for (unsigned int shown = 0; index < backtrace->frames->len && shown < CALLS_SHOWN;) {
		const struct recursion recursion = backtrace_recursion(backtrace, index);
		const unsigned int period = recursion.times > 1 ? recursion.period : 1;
		const struct frame *frame = backtrace_frame(backtrace, index);

		for (unsigned int i = 0; i < period; i++, shown++)
			frame_show(term, frame + i, recursion.times);
		index += period * recursion.times;
		/* What called main is the same every time. */
		if (recursion.times == 1 && !g_strcmp0(frame->code->function, "main"))
			return;
	}
	term_style(term, STYLE_DIM);
	if (index < backtrace->frames->len)
		term_paragraph(term, INDENT, "and %s more, which --json lists",
			       format_count(backtrace->frames->len - index).text);
	else if (backtrace->cut_short)
		term_paragraph(term, INDENT, "and no further: %s", backtrace->cut_short);
	term_style(term, STYLE_PLAIN);
}

void why_show(struct term *term, const struct crash *crash)
{
	const struct process *process = &crash->space->process;

	term_style(term, STYLE_BOLD);
	term_paragraph(term, 0, "%s", crash->sentence);
	evidence_show(term, crash);
	if (term->brief)
		return;
	term_newline(term);
	location_show_source(term, INDENT, &crash->own);
	if (has_instruction(crash))
		instruction_show(term, crash);
	for (unsigned int i = 0; i < crash->remarks->len; i++)
		term_paragraph(term, INDENT, "%s",
			       (const char *)g_ptr_array_index(crash->remarks, i));
	if (crash->own.source.file || has_instruction(crash) || crash->remarks->len)
		term_newline(term);
	term_printf(term, "  %s killed %s, pid %d", signal_name(crash->fatal_signal), process->comm,
		    process->pid);
	if (process->threads > 1)
		term_printf(term, ", in thread %d", crash->tid);
	term_line(term, ":");
	calls_show(term, crash);
}

static void frames_json(struct json *json, const struct backtrace *backtrace)
{
	json_begin_array(json, "frames");
	array_for_each(const struct frame, frame, backtrace->frames) {
		const struct code_point *code = frame->code;

		json_begin_object(json, NULL);
		json_word(json, "pc", frame->pc);
		json_string(json, "function", code->function);
		json_string(json, "object", code->object ? object_short_name(code->object) : NULL);
		json_source_fields(json, code->source.file, code->source.line);
		json_end(json);
	}
	json_end(json);
}

static void crash_json(struct json *json, const struct crash *crash)
{
	const struct attempt *attempt = &crash->attempt;

	json_signed(json, "tid", crash->tid);
	json_string(json, "sentence", crash->sentence);
	json_string(json, "evidence", crash->evidence);
	json_string(json, "access",
		    attempt->access < ACCESSES ? access_name(attempt->access) : NULL);
	json_string(json, "pointer", crash->culprit.name);
	location_json(json, &crash->location);
	json_string(json, "instruction",
		    *crash->instruction.name && has_instruction(crash) ? crash->instruction.text :
									 NULL);
	json_strings(json, "remarks", crash->remarks);
	frames_json(json, crash->backtrace);
}

void why_json(struct json *json, pid_t pid, const struct crash *crash, int status)
{
	json_begin_object(json, NULL);
	json_number(json, "schema", JSON_SCHEMA);
	json_signed(json, "pid", pid);
	json_string(json, "verdict", crash ? verdict_name(crash->verdict) : NULL);
	json_ending_fields(json, "exit_status", status);
	if (crash && crash->attempt.has_address)
		json_word(json, "addr", crash->attempt.address);
	else
		json_null(json, "addr");
	if (crash)
		crash_json(json, crash);
	else
		json_null(json, "function");
	json_end(json);
}
