// SPDX-License-Identifier: GPL-2.0
#include "view/trace.h"

#include "model/space.h"
#include "model/syscall.h"
#include "model/syscall_args.h"
#include "view/json_fields.h"

struct trace_json {
	struct sink sink;
	struct json *json;
	unsigned int shown;
	struct tally *tally;
};

static void site_write(struct json *json, const struct site *site)
{
	json_address(json, "ip", site->ip);
	json_string(json, "function", site->function);
	json_string(json, "code_object", site->object);
	json_source_fields(json, site->file, site->line);
}

static void start_write(struct json *json, const struct event *event)
{
	json_number(json, "schema", JSON_SCHEMA);
	json_string(json, "kernel", event->start.kernel);
	json_string(json, "thp", event->start.huge_pages);
	json_boolean(json, "attached", event->start.attached);
}

static void note_write(struct json *json, const struct event *event)
{
	json_string(json, "text", event->note);
}

static void fault_write(struct json *json, const struct event *event)
{
	const struct fault_event *fault = &event->fault;

	json_word(json, "addr", fault->address);
	json_string(json, "access", access_name(fault->access));
	json_string(json, "mode", fault->mode == MODE_USER ? "user" : "kernel");
	json_boolean(json, "on_behalf", fault->mode == MODE_ON_BEHALF);
	json_string(json, "cause", cause_name(fault->cause));
	json_boolean(json, "major", fault->major);
	json_number(json, "pages", fault->pages);
	json_number(json, "page_size", fault->page_size);
	json_number(json, "ns", fault->ns);
	json_number(json, "old_pfn", fault->old_frame);
	json_number(json, "new_pfn", fault->new_frame);
	json_number(json, "copied_bytes", fault_bytes_copied(fault));
	json_string(json, "role", role_name(fault->label.role));
	json_string(json, "object", fault->label.object);
	json_string(json, "section", fault->label.section);
	json_string(json, "symbol", fault->label.symbol);
	json_string(json, "name", fault->label.name);
	json_string(json, "creator", fault->label.creator);
	json_id(json, "owner_tid", fault->label.tid);
	json_boolean(json, "guess", fault->label.guess);
	site_write(json, &fault->code);
	json_string(json, "syscall", fault->syscall);
	if (fault->caller.object) {
		json_begin_object(json, "caller");
		site_write(json, &fault->caller);
		json_end(json);
	}
}

static void arguments_write(struct json *json, const struct syscall_event *call)
{
	const int known = syscall_arg_count(call);

	json_begin_array(json, "args");
	for (int i = 0; i < (known < 0 ? SYSCALL_ARGS : known); i++) {
		struct argument argument;

		syscall_arg_decode(call, i, &argument);
		if (argument.kind == ARGUMENT_SIGNED)
			json_signed(json, NULL, (int64_t)argument.value);
		else if (argument.kind == ARGUMENT_UNSIGNED && argument.value != UNKNOWN)
			json_number(json, NULL, argument.value);
		else if (argument.kind == ARGUMENT_WORDS || argument.kind == ARGUMENT_TEXT)
			json_string(json, NULL, argument.text);
		else
			json_word(json, NULL, argument.value);
	}
	json_end(json);
}

static void syscall_write(struct json *json, const struct event *event)
{
	const struct syscall_event *call = &event->syscall;
	const int code = syscall_error(call->result);

	json_string(json, "name", call->name);
	if (call->entered)
		arguments_write(json, call);
	else
		json_null(json, "args");
	if (!call->returned)
		json_null(json, "ret");
	else if (!code && syscall_returns_address(call))
		json_word(json, "ret", (uint64_t)call->result);
	else
		json_signed(json, "ret", call->result);
	json_string(json, "errno", code ? errno_name(code) : NULL);
	json_number(json, "ns", call->ns);
	json_number(json, "abi", call->compat ? 32 : 64);
	site_write(json, &call->code);
}

static void phase_write(struct json *json, const struct event *event)
{
	json_string(json, "name", phase_name(event->phase));
	json_boolean(json, "inferred", event->began.inferred);
	site_write(json, &event->began.code);
}

static void exec_write(struct json *json, const struct event *event)
{
	json_string(json, "path", event->exec.path);
	json_string(json, "command", event->exec.command);
	json_number(json, "abi", event->exec.word_size * UINT64_C(8));
	json_address(json, "entry", event->exec.entry);
	json_address(json, "sp", event->exec.sp);
}

static void map_write(struct json *json, const struct event *event)
{
	static const char *const changes[MAP_CHANGES] = { "new", "protect", "move" };
	const struct map_event *map = &event->map;

	json_string(json, "change", changes[map->change]);
	json_word(json, "start", map->start);
	json_word(json, "end", map->end);
	json_string(json, "perms", region_perms(&(struct region){ .flags = map->flags }));
	json_number(json, "offset", map->offset);
	json_string(json, "path", map->flags & VMVIEW_VMA_FILE ? map->label.object : NULL);
	json_string(json, "role", role_name(map->label.role));
	json_string(json, "object", map->label.object);
}

static void fork_write(struct json *json, const struct event *event)
{
	json_signed(json, "child_pid", event->fork.pid);
	json_signed(json, "child_tid", event->fork.tid);
	json_boolean(json, "shares_memory", event->fork.shares_memory);
}

static void counts_write(struct json *json, const char *key, struct counts counts)
{
	json_begin_object(json, key);
	json_number(json, "minor", counts.minor);
	json_number(json, "major", counts.major);
	json_end(json);
}

static void exit_write(struct json *json, const struct event *event)
{
	json_ending_fields(json, "status", (int)event->exit.status);
	counts_write(json, "traced", event->exit.traced);
	counts_write(json, "kernel", event->exit.kernel);
	counts_write(json, "before", event->exit.before);
}

static void bind_write(struct json *json, const struct event *event)
{
	const struct bind_event *bind = &event->bind;

	json_string(json, "symbol", bind->symbol);
	json_string(json, "version", bind->version);
	json_string(json, "object", bind->object);
	json_address(json, "slot", bind->slot);
	json_address(json, "before", bind->before);
	json_address(json, "after", bind->after.ip);
	json_string(json, "target_object", bind->after.object);
	json_string(json, "target_symbol", bind->after.function);
	site_write(json, &bind->caller);
}

static void event_begin(struct json *json, const struct event *event)
{
	json_begin_object(json, NULL);
	json_string(json, "type", event_type_name(event->type));
	json_signed(json, "pid", event->pid);
	json_signed(json, "tid", event->tid);
	json_number(json, "time_ns", event->time);
	if (event->program) {
		json_string(json, "comm", event->program);
		json_string(json, "phase", phase_name(event->phase));
	}
}

void trace_event_json(struct json *json, const struct event *event)
{
	static void (*const writers[EVENT_TYPES])(struct json *, const struct event *) = {
		[EVENT_START] = start_write,	 [EVENT_NOTE] = note_write,
		[EVENT_FAULT] = fault_write,	 [EVENT_EXIT] = exit_write,
		[EVENT_SYSCALL] = syscall_write, [EVENT_PHASE] = phase_write,
		[EVENT_EXEC] = exec_write,	 [EVENT_MAP] = map_write,
		[EVENT_FORK] = fork_write,	 [EVENT_BIND] = bind_write,
	};

	event_begin(json, event);
	writers[event->type](json, event);
	json_end(json);
}

void trace_figures_json(struct json *json, const struct figures *figures)
{
	json_number(json, "faults", figures->faults);
	json_number(json, "minor", figures->faults - figures->major);
	json_number(json, "major", figures->major);
	json_number(json, "pages_touched", figures->touched);
	json_number(json, "pages_mapped", figures->mapped);
	json_number(json, "huge_faults", figures->huge);
	json_number(json, "fault_ns", figures->fault_ns);
	json_number(json, "syscalls", figures->calls);
	json_number(json, "syscall_errors", figures->errors);
	json_number(json, "syscall_ns", figures->call_ns);
	json_causes(json, figures->causes);
}

void trace_summary_json_begin(struct json *json, const struct event *end, const struct tally *tally)
{
	event_begin(json, end);
	json_number(json, "schema", JSON_SCHEMA);
	trace_figures_json(json, &tally->total);
	json_number(json, "lost", tally_lost(tally));
	json_number(json, "untimed", tally->total.untimed);
	json_number(json, "tasks_checked", tally->exited);
	json_number(json, "tasks_unfollowed", tally->end.unfollowed);
	json_number(json, "gap", tally->gap);
	counts_write(json, "before", tally->before);
	json_boolean(json, "truncated", tally->end.cut_short);
	json_string(json, "thp", tally->start.huge_pages);
}

static void ranking_write(struct json *json, const char *key, const struct ranking *ranking)
{
	json_begin_array(json, key);
	for (unsigned int i = 0; i < ranking->ranks->len; i++) {
		const struct rank *rank = ranking_rank(ranking, i);

		json_begin_object(json, NULL);
		json_string(json, "name", rank->key.name);
		json_string(json, "object", rank->key.object);
		json_string(json, "syscall", rank->key.syscall);
		json_string(json, "creator", rank->key.creator);
		trace_figures_json(json, &rank->figures);
		json_end(json);
	}
	json_end(json);
}

static void summary_write(struct json *json, const struct event *end, const struct tally *tally)
{
	trace_summary_json_begin(json, end, tally);
	json_begin_array(json, "phases");
	for (enum phase phase = 0; phase < PHASES; phase++) {
		if (!tally->phases[phase].seen)
			continue;
		json_begin_object(json, NULL);
		json_string(json, "name", phase_name(phase));
		trace_figures_json(json, &tally->phases[phase].figures);
		json_end(json);
	}
	json_end(json);
	ranking_write(json, "programs", tally->programs);
	if (tally->by) {
		json_string(json, "by", tally_by_names[tally->by]);
		ranking_write(json, "ranking", tally->ranking);
	}
	json_end(json);
}

static void lines_take(struct sink *sink, const struct event *event)
{
	struct trace_json *lines = (struct trace_json *)sink;

	tally_add(lines->tally, event);
	if (event->type == EVENT_END)
		summary_write(lines->json, event, lines->tally);
	else if (lines->shown & SHOW(event->type))
		trace_event_json(lines->json, event);
}

static void lines_free(struct sink *sink)
{
	struct trace_json *lines = (struct trace_json *)sink;

	tally_free(lines->tally);
	json_free(lines->json);
	g_free(lines);
}

struct sink *trace_json_new(FILE *out, struct trace_style style)
{
	struct trace_json *lines = g_new(struct trace_json, 1);

	*lines = (struct trace_json){ { .take = lines_take, .free = lines_free },
				      json_new(out),
				      style.shown,
				      tally_new(style.by) };
	return &lines->sink;
}
