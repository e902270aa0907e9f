// SPDX-License-Identifier: GPL-2.0
#include "view/trace.h"

#include <sys/wait.h>

#include "model/space.h"
#include "model/syscall.h"
#include "model/syscall_args.h"
#include "view/event_text.h"

/* Columns, counted from the margin. */
#define TIME_WIDTH 5
#define KIND_COLUMN 6
#define CAUSE_COLUMN 12
#define ADDRESS_COLUMN 25
#define ADDRESS_WIDTH 12
#define WHERE_COLUMN 38
#define CODE_COLUMN 66
#define CODE_WIDTH 34
#define TID_WIDTH 7

struct trace_text {
	struct sink sink;
	struct term *term;
	struct trace_style style;
	struct tally *tally;
	pid_t first_tid;
	unsigned int margin; /* 0 until a second task appears */
	bool wraps, headed;
};

static void line_begin(struct trace_text *text, const struct event *event, uint64_t ns,
		       const char *kind)
{
	struct term *term = text->term;

	if (text->margin) {
		term_put(term, format_decimal((uint64_t)event->tid).text);
		term_goto(term, text->margin);
	}
	if (event->type == EVENT_FAULT || event->type == EVENT_SYSCALL)
		term_right(term, format_duration(ns).text, TIME_WIDTH);
	term_goto(term, text->margin + KIND_COLUMN - 1);
	term_put(term, " ");
	term_put(term, kind);
	term_goto(term, text->margin + CAUSE_COLUMN - 1);
	term_put(term, " ");
}

static void address_put(struct trace_text *text, uint64_t address)
{
	term_goto(text->term, text->margin + ADDRESS_COLUMN);
	term_right(text->term, format_hex(address).text, ADDRESS_WIDTH);
	term_put(text->term, " ");
}

static unsigned int indent_of(const struct trace_text *text)
{
	return text->margin + WHERE_COLUMN - 1;
}

static void room_keep(struct trace_text *text, unsigned int width)
{
	if (text->wraps)
		room_make(text->term, width, indent_of(text));
}

static void extent_put(struct trace_text *text, const struct fault_event *fault)
{
	struct term *term = text->term;

	if (fault->pages > 1) {
		room_keep(text, sizeof(" [512 pages]") - 1);
		term_put(term, " [");
		term_put(term, format_count(fault->pages).text);
		term_put(term, " pages]");
	} else if (fault_bytes_copied(fault) && fault->old_frame != UNKNOWN &&
		   fault->new_frame != UNKNOWN) {
		room_keep(text, sizeof(" [frame 123456 > 123456]") - 1);
		term_put(term, " [frame ");
		term_put(term, format_hex(fault->old_frame).text);
		term_put(term, " → ");
		term_put(term, format_hex(fault->new_frame).text);
		term_put(term, "]");
	}
}

static void fault_print(struct trace_text *text, const struct event *event)
{
	const struct fault_event *fault = &event->fault;
	struct term *term = text->term;
	struct phrase phrase;

	line_begin(text, event, fault->ns,
		   fault->access == ACCESS_EXECUTE ? "run" : access_name(fault->access));
	term_styled(term, cause_style(fault->cause), cause_name(fault->cause));
	address_put(text, fault->address);
	phrase_of_label(&phrase, &fault->label, event->pid);
	phrase_put_wrapped(term, &phrase, "", text->wraps, indent_of(text));
	extent_put(text, fault);
	if (text->margin + CODE_COLUMN + CODE_WIDTH <= term->width)
		term_goto(term, text->margin + CODE_COLUMN);
	phrase_of_culprit(&phrase, fault);
	phrase_put_wrapped(term, &phrase, " by ", text->wraps, indent_of(text));
}

static void signed_put(struct term *term, int64_t value)
{
	term_put(term, value < 0 ? "-" : "");
	term_put(term, format_decimal(value < 0 ? -(uint64_t)value : (uint64_t)value).text);
}

static void pointer_put(struct term *term, uint64_t value)
{
	term_put(term, value ? "0x" : "");
	term_put(term, format_hex(value).text);
}

static void argument_put(struct trace_text *text, const struct argument *argument)
{
	const bool worded = argument->kind == ARGUMENT_WORDS || argument->kind == ARGUMENT_TEXT;
	struct term *term = text->term;

	if (text->wraps &&
	    term->column + (worded ? term_text_width(term, argument->text) + 3 : 15) >
		    term->width) {
		term_newline(term);
		term_goto(term, text->margin + CAUSE_COLUMN + 2);
	}
	if (worded) {
		term_put(term, argument->kind == ARGUMENT_TEXT ? "\"" : "");
		term_put(term, argument->text);
		term_put(term, argument->kind == ARGUMENT_TEXT ? "\"" : "");
	} else if (argument->kind == ARGUMENT_SIGNED) {
		signed_put(term, (int64_t)argument->value);
	} else if (argument->kind == ARGUMENT_UNSIGNED) {
		term_put(term, format_decimal(argument->value).text);
	} else {
		pointer_put(term, argument->value);
	}
}

static void result_put(struct trace_text *text, const struct syscall_event *call)
{
	const int code = syscall_error(call->result);
	struct term *term = text->term;

	room_keep(text,
		  code || syscall_returns_address(call) ? sizeof(" = 0x7f0123456789") - 1 : 6);
	term_put(term, " = ");
	if (!call->returned)
		term_put(term, "?");
	else if (code)
		term_styled(term, STYLE_RED, errno_name(code));
	else if (syscall_returns_address(call))
		pointer_put(term, (uint64_t)call->result);
	else
		signed_put(term, call->result);
}

static void syscall_print(struct trace_text *text, const struct event *event)
{
	const struct syscall_event *call = &event->syscall;
	const int count = call->entered ? syscall_arg_count(call) : -1;
	struct term *term = text->term;

	line_begin(text, event, call->ns, call->compat ? "sys32" : "sys");
	term_styled(term, STYLE_CYAN, call->name);
	term_put(term, count < 0 ? "(..." : "(");
	for (int i = 0; i < count; i++) {
		struct argument argument;

		syscall_arg_decode(call, i, &argument);
		term_put(term, i ? ", " : "");
		argument_put(text, &argument);
	}
	term_put(term, ")");
	result_put(text, call);
}

static void map_print(struct trace_text *text, const struct event *event)
{
	static const char *const kinds[MAP_CHANGES] = { "map", "prot", "remap" };
	const struct map_event *map = &event->map;
	struct term *term = text->term;
	struct phrase phrase;

	line_begin(text, event, 0, kinds[map->change]);
	term_put(term, region_perms(&(struct region){ .flags = map->flags }));
	term_right(term, format_size(map->end - map->start).text, 8);
	address_put(text, map->start);
	phrase_of_label(&phrase, &map->label, event->pid);
	phrase_put(term, &phrase);
	if (map->change == MAP_CHANGE_PROTECT && map->label.role == ROLE_RELRO) {
		term_put(term, ", now locked");
	} else if (map->offset && map->label.role == ROLE_FILE) {
		term_put(term, " from 0x");
		term_put(term, format_hex(map->offset).text);
	}
}

static void phase_print(struct trace_text *text, const struct event *event)
{
	const struct site *code = &event->began.code;
	struct term *term = text->term;
	struct phrase phrase;

	term_style(term, STYLE_BOLD);
	term_put(term, "── ");
	term_put(term, event->program ?: "?");
	term_put(term, ": ");
	term_put(term, phase_name(event->phase));
	term_put(term, event->began.inferred ? " (about here)" : "");
	if (event->phase == PHASE_LOADER || event->phase == PHASE_ENTRY) {
		term_printf(term, ", a jump to %" PRIx64 " in %s", code->ip,
			    object_word(code->object ?: "no file"));
	} else if (event->phase > PHASE_ENTRY &&
		   g_strcmp0(code->function, phase_name(event->phase))) {
		phrase_of_site(&phrase, code);
		term_put(term, ", at ");
		phrase_put(term, &phrase);
	}
	term_put(term, " ");
	term_style(term, STYLE_DIM);
	term_repeat(term, "─", term->width - MIN(term->column, term->width));
}

static void exec_print(struct trace_text *text, const struct event *event)
{
	const struct exec_event *exec = &event->exec;

	line_begin(text, event, 0, "exec");
	term_put(text->term, exec->path ?: "?");
	room_keep(text, sizeof(" in a new 64-bit address space") - 1);
	term_printf(text->term, " in a new %u-bit address space", exec->word_size * 8);
}

static void fork_print(struct trace_text *text, const struct event *event)
{
	const struct fork_event *fork = &event->fork;

	line_begin(text, event, 0, "fork");
	if (fork->pid == event->pid)
		term_printf(text->term, "thread %d", fork->tid);
	else
		term_printf(text->term, "process %d, which %s", fork->pid,
			    fork->shares_memory ? "borrows this address space" :
						  "shares each page until one of them writes");
}

static void exit_print(struct trace_text *text, const struct event *event)
{
	const struct exit_event *exit = &event->exit;
	const uint64_t traced = exit->traced.minor + exit->traced.major;
	const uint64_t counted = exit->kernel.minor + exit->kernel.major;
	const int status = (int)exit->status;

	line_begin(text, event, 0, "exit");
	if (WIFSIGNALED(status))
		term_printf(text->term, "killed by %s", signal_name(WTERMSIG(status)));
	else
		term_printf(text->term, "status %d", WEXITSTATUS(status));
	term_printf(text->term, ", after %s fault%s", format_count(traced).text, plural(traced));
	if (traced != counted)
		term_printf(text->term, "; the kernel counted %s", format_count(counted).text);
}

static void bind_print(struct trace_text *text, const struct event *event)
{
	const struct bind_event *bind = &event->bind;
	const struct site *after = &bind->after;
	struct term *term = text->term;
	struct phrase phrase;

	line_begin(text, event, 0, "bind");
	term_styled(term, STYLE_BOLD, bind->symbol ?: "?");
	term_put(term, " ");
	if (bind->slot != UNKNOWN) {
		address_put(text, bind->slot);
		term_printf(term, "%s's slot: ", object_word(bind->object ?: "?"));
		room_keep(text, sizeof("7f0123456789 > 7f0123456789"));
		term_put(term, format_hex(bind->before).text);
	}
	term_printf(term, " → %" PRIx64, after->ip);
	/* An IFUNC answers with a function of another name. */
	phrase = (struct phrase){ .count = 1,
				  .words = { object_word(after->object ?: "no file"), " ",
					     after->function } };
	if (after->function && after->function != bind->symbol)
		phrase.count = 3;
	phrase_put_wrapped(term, &phrase, " in ", text->wraps, indent_of(text));
	phrase_of_site(&phrase, &bind->caller);
	phrase_put_wrapped(term, &phrase, " by ", text->wraps, indent_of(text));
}

static void heading_print(struct trace_text *text)
{
	struct term *term = text->term;

	text->headed = true;
	term_style(term, STYLE_DIM);
	term_put(term, text->margin ? "TID" : "");
	term_goto(term, text->margin);
	term_put(term, " TIME WHAT  CAUSE             ADDRESS WHERE, AND BY WHICH CODE");
	term_newline(term);
}

/* The call that follows says all that there is to say of plain anonymous memory. */
static bool is_repetition(const struct trace_text *text, const struct event *event)
{
	return event->type == EVENT_MAP && (text->style.shown & SHOW(EVENT_SYSCALL)) &&
	       !event->map.label.object && event->phase != PHASE_EXECVE;
}

static void event_print(struct trace_text *text, const struct event *event)
{
	static void (*const printers[EVENT_TYPES])(struct trace_text *, const struct event *) = {
		[EVENT_FAULT] = fault_print, [EVENT_SYSCALL] = syscall_print,
		[EVENT_PHASE] = phase_print, [EVENT_EXEC] = exec_print,
		[EVENT_MAP] = map_print,     [EVENT_FORK] = fork_print,
		[EVENT_EXIT] = exit_print,   [EVENT_BIND] = bind_print,
	};

	if (!printers[event->type] || is_repetition(text, event))
		return;
	if (!text->margin && event->tid != text->first_tid) {
		text->margin = TID_WIDTH + 1;
		text->headed = false;
	}
	if (!text->headed)
		heading_print(text);
	printers[event->type](text, event);
	term_newline(text->term);
}

void trace_start_print(struct term *term, const struct event *start)
{
	if (start->start.attached && !term->brief)
		term_line(term, "Following process %d. Ctrl-C ends the trace.", start->pid);
}

static void text_take(struct sink *sink, const struct event *event)
{
	struct trace_text *text = (struct trace_text *)sink;

	tally_add(text->tally, event);
	if (event->type == EVENT_START) {
		text->first_tid = event->tid;
		trace_start_print(text->term, event);
	} else if (event->type == EVENT_END) {
		if (text->headed)
			term_newline(text->term);
		trace_summary_print(text->term, text->tally);
	} else if (text->style.shown & SHOW(event->type)) {
		event_print(text, event);
	}
}

static void text_free(struct sink *sink)
{
	struct trace_text *text = (struct trace_text *)sink;

	tally_free(text->tally);
	term_free(text->term);
	g_free(text);
}

struct sink *trace_text_new(struct term *term, struct trace_style style)
{
	struct trace_text *text = g_new0(struct trace_text, 1);

	text->sink = (struct sink){ .take = text_take, .free = text_free };
	text->term = term;
	text->style = style;
	text->tally = tally_new(style.by);
	text->wraps = term_is_screen(term);
	return &text->sink;
}
