// SPDX-License-Identifier: GPL-2.0
#include "view/json_fields.h"
#include "view/space_json.h"
#include "view/stack.h"

static void registers_json(struct json *json, const struct thread_report *report)
{
	const struct thread *thread = report->thread;
	const struct vmview_registers *registers = &thread->registers;
	const struct x86_abi *abi = report->backtrace->abi;
	const bool whole = thread_has_all_registers(thread);
	const uint32_t known = x86_known_registers(thread);

	json_begin_object(json, "registers");
	for (unsigned int i = 0; i < abi->count; i++)
		json_word_if(json, abi->registers[i].name, known >> i & 1,
			     x86_register_value(abi, registers, i));
	json_word_if(json, "eflags", whole, registers->flags);
	json_word_if(json, "cs", whole, registers->cs);
	json_word_if(json, "ss", whole, registers->ss);
	json_word_if(json, "fs_base", whole, registers->fs_base);
	json_word_if(json, "gs_base", whole, registers->gs_base);
	json_end(json);
}

static void decoded_json(struct json *json, const struct thread *thread)
{
	const struct x86_selector selector = x86_selector_decode(thread->registers.cs);

	if (!thread_has_all_registers(thread)) {
		json_null(json, "flags");
		json_null(json, "cs");
		return;
	}
	json_begin_array(json, "flags");
	for (const struct x86_flag *flag = x86_flags; flag->name; flag++)
		if (thread->registers.flags & flag->mask)
			json_string(json, NULL, flag->name);
	json_end(json);
	json_begin_object(json, "cs");
	json_number(json, "ring", selector.ring);
	json_string(json, "table", selector.table);
	json_number(json, "index", selector.index);
	json_end(json);
}

static void lock_json(struct json *json, const struct activity *activity)
{
	if (activity->lock == UNKNOWN) {
		json_null(json, "lock");
		return;
	}
	json_begin_object(json, "lock");
	json_address(json, "addr", activity->lock);
	json_string(json, "name", activity->lock_name);
	json_number(json, "word", activity->lock_word);
	json_id(json, "owner", activity->owner);
	json_boolean(json, "join", activity->is_join);
	json_boolean(json, "deadlock", activity->is_deadlocked);
	json_end(json);
}

static void syscall_json(struct json *json, const struct thread_report *report)
{
	const struct activity *activity = &report->activity;

	if (!activity->syscall) {
		json_null(json, "syscall");
		return;
	}
	json_begin_object(json, "syscall");
	json_string(json, "name", activity->syscall);
	json_number(json, "number", report->thread->registers.orig_ax);
	json_begin_array(json, "args");
	for (unsigned int i = 0; i < X86_SYSCALL_ARGS; i++)
		json_word(json, NULL, x86_syscall_argument(report->thread, i));
	json_end(json);
	json_begin_array(json, "files");
	for (unsigned int i = 0; i < activity->file_count; i++) {
		json_begin_object(json, NULL);
		json_signed(json, "fd", activity->files[i].descriptor);
		json_string(json, "path", activity->files[i].path);
		json_end(json);
	}
	json_end(json);
	lock_json(json, activity);
	json_end(json);
}

static void priority_json(struct json *json, const struct activity *activity)
{
	json_string(json, "policy", activity->policy);
	if (activity->policy) {
		json_signed(json, "priority", activity->priority);
		json_signed(json, "nice", activity->nice);
	} else {
		json_null(json, "priority");
		json_null(json, "nice");
	}
}

static void variable_fields(struct json *json, const struct variable *variable)
{
	json_string(json, "name", variable->name);
	json_string(json, "type", variable->type);
	json_string(json, "value", variable->value);
	json_string(json, "points_at", variable->points_at);
	json_string(json, "inlined_in", variable->inlined_in);
	json_string(json, "came_in", variable->came_in);
	json_boolean(json, "unset", variable->is_unset);
}

static void slot_json(struct json *json, const struct slot *slot)
{
	json_begin_object(json, NULL);
	json_address(json, "addr", slot->address);
	json_number(json, "size", slot->size);
	json_string(json, "kind", slot_kind_name(slot->kind));
	if (slot->variable) {
		variable_fields(json, slot->variable);
	} else {
		json_string(json, "name", slot->saved_register);
		json_word_if(json, "value", slot->is_known, slot->word);
		json_string(json, "points_at", slot->points_at);
	}
	if (slot->kind == SLOT_CANARY)
		json_boolean(json, "overwritten", slot->is_overwritten);
	json_end(json);
}

static void variables_json(struct json *json, const GArray *variables)
{
	if (!variables) {
		json_null(json, "variables");
		return;
	}
	json_begin_array(json, "variables");
	array_for_each(const struct variable, variable, variables) {
		json_begin_object(json, NULL);
		json_string(json, "kind",
			    slot_kind_name(variable->is_argument ? SLOT_ARGUMENT : SLOT_LOCAL));
		variable_fields(json, variable);
		json_word_if(json, "addr", variable->home == HOME_MEMORY, variable->address);
		json_string(json, "register", variable->register_name);
		json_number(json, "size", variable->size);
		json_string(json, "why_unknown", variable->why_unknown);
		json_end(json);
	}
	json_end(json);
}

static void contents_json(struct json *json, const struct stack_report *report,
			  const struct backtrace *backtrace, unsigned int index)
{
	AUTO(frame_contents) contents = NULL;

	if (!report->contents) {
		json_null(json, "slots");
		return;
	}
	contents = report->contents(report->context, backtrace, index);
	json_begin_array(json, "slots");
	array_for_each(const struct slot, slot, contents->slots)
		slot_json(json, slot);
	json_end(json);
	variables_json(json, contents->variables);
}

static void frame_fields(struct json *json, const struct frame *frame)
{
	static const char *const methods[] = { [FRAME_CFI] = "cfi",
					       [FRAME_SIGNAL] = "signal",
					       [FRAME_POINTER] = "frame-pointer",
					       [FRAME_GUESS] = "guess" };
	const struct code_point *code = frame->code;

	json_word(json, "pc", frame->pc);
	json_string(json, "function", code->function);
	json_number(json, "offset", code->function ? frame->pc - code->function_start : UNKNOWN);
	json_string(json, "object", code->object ? code->object->path : NULL);
	json_source_fields(json, code->source.file, code->source.line);
	json_word(json, "sp", frame->sp);
	json_address(json, "cfa", frame->cfa);
	json_string(json, "method", methods[frame->method]);
	json_begin_array(json, "inlined");
	array_for_each(const struct inlined_call, call, code->inlined) {
		json_begin_object(json, NULL);
		json_string(json, "function", call->function);
		json_source_fields(json, call->source.file, call->source.line);
		json_end(json);
	}
	json_end(json);
}

static void thread_json(struct json *json, const struct stack_report *report,
			const struct thread_report *entry)
{
	static const char *const captures[] = { [CAPTURE_PROCFS] = "procfs",
						[CAPTURE_MODULE] = "module",
						[CAPTURE_STOPPED] = "ptrace",
						[CAPTURE_HELD] = "held" };
	const struct thread *thread = entry->thread;

	json_begin_object(json, NULL);
	json_id(json, "tid", thread->tid);
	json_string(json, "comm", thread->comm);
	json_string(json, "state", (char[]){ thread->state, '\0' });
	json_number(json, "cpu", thread->cpu);
	priority_json(json, &entry->activity);
	json_string(json, "capture", captures[thread->capture]);
	json_string(json, "shortfall", thread->shortfall);
	json_boolean(json, "unstable", thread->flags & VMVIEW_THREAD_UNSTABLE);
	syscall_json(json, entry);
	registers_json(json, entry);
	decoded_json(json, thread);
	json_strings(json, "kernel", thread->kernel);
	json_string(json, "cut_short", entry->backtrace->cut_short);
	json_begin_array(json, "frames");
	for (unsigned int i = 0; i < entry->backtrace->frames->len; i++) {
		json_begin_object(json, NULL);
		frame_fields(json, backtrace_frame(entry->backtrace, i));
		contents_json(json, report, entry->backtrace, i);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

static void strings_json(struct json *json, const char *key, const char *text_key,
			 const GArray *strings)
{
	json_begin_array(json, key);
	array_for_each(const struct startup_string, string, strings) {
		json_begin_object(json, NULL);
		json_address(json, "addr", string->address);
		json_word(json, "pointer", string->pointer);
		json_string(json, text_key, string->text);
		json_end(json);
	}
	json_end(json);
}

static void startup_json(struct json *json, const struct startup *startup)
{
	if (!startup) {
		json_null(json, "startup");
		return;
	}
	json_begin_object(json, "startup");
	json_address(json, "addr", startup->address);
	json_number(json, "argc", startup->argc);
	strings_json(json, "argv", "text", startup->arguments);
	strings_json(json, "environment", "name", startup->environment);
	json_begin_array(json, "auxv");
	array_for_each(const struct startup_auxiliary, entry, startup->auxiliaries) {
		json_begin_object(json, NULL);
		json_address(json, "addr", entry->address);
		json_string(json, "name", auxiliary_name(entry->type));
		json_word(json, "value", entry->value);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

void stack_json(struct json *json, const struct stack_report *report)
{
	json_begin_space(json, report->space);
	json_begin_array(json, "threads");
	array_for_each(const struct thread_report, thread, report->threads)
		thread_json(json, report, thread);
	json_end(json);
	startup_json(json, report->startup);
	json_end(json);
}
