// SPDX-License-Identifier: GPL-2.0
#include "view/html_events.h"

#include <sys/mman.h>

#include "model/syscall.h"
#include "view/event_text.h"
#include "view/html.h"

struct html_events {
	struct json *json;
	GHashTable *spaces; /* the number of each pid's address space */
	GHashTable *kinds; /* the number of each struct kind */
	GArray *breaks; /* by space: where brk last put the heap's end, or 0 */
	uint64_t written;
	uint64_t time, page; /* of the latest fault: the next is written as a step from it */
};

/* What many faults have in common. Nothing but whole words, so that it compares as bytes. */
struct kind {
	struct rank_key memory, code;
	const char *symbol;
	uint64_t owner, guess, role, cause, access, mode, moved, major, pages, page_size;
};

static guint kind_hash(const void *kind)
{
	uint64_t words[sizeof(struct kind) / sizeof(uint64_t)], hash = 0;

	memcpy(words, kind, sizeof(words));
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		hash = hash * 31 + words[i];
	return (guint)hash;
}

static gboolean kind_equal(const void *first, const void *second)
{
	return !memcmp(first, second, sizeof(struct kind));
}

struct html_events *html_events_new(struct json *json)
{
	struct html_events *events = g_new0(struct html_events, 1);

	events->json = json;
	events->spaces = g_hash_table_new(NULL, NULL);
	events->kinds = g_hash_table_new_full(kind_hash, kind_equal, g_free, NULL);
	events->breaks = g_array_new(false, true, sizeof(uint64_t));
	return events;
}

void html_events_free(struct html_events *events)
{
	g_hash_table_unref(events->spaces);
	g_hash_table_unref(events->kinds);
	g_array_unref(events->breaks);
	g_free(events);
}

static void object_begin(struct html_events *events, const char *type, uint64_t time,
			 uint64_t space)
{
	events->written++;
	json_begin_object(events->json, NULL);
	json_string(events->json, "type", type);
	json_number(events->json, "time", time);
	json_number(events->json, "space", space);
}

/* `parent` is the space that it is a copy of, or UNKNOWN. */
static unsigned int space_add(struct html_events *events, const struct event *event, pid_t pid,
			      uint64_t parent)
{
	const unsigned int space = events->breaks->len;
	const bool exec = event->type == EVENT_EXEC;
	const uint64_t end =
		parent == UNKNOWN ? 0 : g_array_index(events->breaks, uint64_t, parent);

	g_array_append_val(events->breaks, end);
	g_hash_table_insert(events->spaces, GINT_TO_POINTER(pid), GUINT_TO_POINTER(space));
	object_begin(events, "space", event->time, space);
	json_signed(events->json, "pid", pid);
	json_number(events->json, "parent", parent);
	html_text(events->json, "program", event->program ?: "?");
	html_text(events->json, "command", exec ? event->exec.command : NULL);
	json_string(events->json, "phase", phase_name(event->phase));
	json_end(events->json);
	return space;
}

/* A process that no fork or execve announced was running before the trace. */
static unsigned int space_of(struct html_events *events, const struct event *event)
{
	void *space;

	if (g_hash_table_lookup_extended(events->spaces, GINT_TO_POINTER(event->pid), NULL, &space))
		return GPOINTER_TO_UINT(space);
	return space_add(events, event, event->pid, UNKNOWN);
}

static void phrase_write(struct json *json, const char *key, const struct phrase *phrase)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < phrase->count; i++)
		g_string_append(text, phrase->words[i]);
	html_text(json, key, text->str);
}

/* Its address lies outside every mapping in the picture, which calls for a word. */
static bool is_moved_later(const struct event *event)
{
	return event->phase == PHASE_EXECVE && event->fault.label.role == ROLE_STACK &&
	       event->fault.mode == MODE_ON_BEHALF;
}

static void kind_write(struct json *json, const struct event *event)
{
	const struct fault_event *fault = &event->fault;
	const bool moved = is_moved_later(event);
	struct label label = fault->label;
	struct phrase phrase;

	json_begin_object(json, NULL);
	json_string(json, "type", "kind");
	json_string(json, "cause", cause_name(fault->cause));
	json_string(json, "access", access_name(fault->access));
	json_boolean(json, "major", fault->major);
	json_number(json, "pages", fault->pages);
	json_number(json, "page_size", fault->page_size);
	json_string(json, "role", role_name(label.role));
	html_text(json, "object", label.object ? object_word(label.object) : NULL);
	html_text(json, "symbol", label.symbol);
	label.symbol = NULL;
	label.name = moved ? "stack, until execve moves it" : label.name;
	json_boolean(json, "moved", moved);
	phrase_of_label(&phrase, &label, event->pid);
	phrase_write(json, "memory", &phrase);
	phrase_of_culprit(&phrase, fault);
	phrase_write(json, "code", &phrase);
	json_end(json);
}

static unsigned int kind_of(struct html_events *events, const struct event *event)
{
	const struct fault_event *fault = &event->fault;
	const struct label *label = &fault->label;
	const struct site *site = fault_culprit(fault);
	struct kind kind = {
		.memory = rank_key_of_memory(label),
		.code = rank_key_of_line(fault),
		.symbol = label->symbol,
		.owner = label->tid == event->pid ? 0 : (uint64_t)label->tid,
		.guess = label->guess,
		.role = label->role,
		.cause = fault->cause,
		.access = fault->access,
		.mode = fault->mode,
		.moved = is_moved_later(event),
		.major = fault->major,
		.pages = fault->pages,
		.page_size = fault->page_size,
	};
	void *number;

	if (!site->object)
		kind.code.line = site->ip;
	if (!g_hash_table_lookup_extended(events->kinds, &kind, NULL, &number)) {
		number = GUINT_TO_POINTER(g_hash_table_size(events->kinds));
		g_hash_table_insert(events->kinds, g_memdup2(&kind, sizeof(kind)), number);
		kind_write(events->json, event);
	}
	return GPOINTER_TO_UINT(number);
}

static void fault_write(struct html_events *events, const struct event *event)
{
	const struct fault_event *fault = &event->fault;
	const unsigned int space = space_of(events, event), kind = kind_of(events, event);
	const uint64_t page = fault->address >> PAGE_BITS;
	struct json *json = events->json;

	json_begin_array(json, NULL);
	json_number(json, NULL, space);
	json_number(json, NULL, kind);
	json_signed(json, NULL, event->tid);
	json_signed(json, NULL, (int64_t)(event->time - events->time));
	json_signed(json, NULL, (int64_t)(page - events->page));
	json_number(json, NULL, fault->address % PAGE_BYTES);
	json_number(json, NULL, fault->ns);
	if (fault->cause == CAUSE_COW_COPY || fault->cause == CAUSE_COW_REUSE) {
		json_number(json, NULL, fault->old_frame);
		json_number(json, NULL, fault->new_frame);
	}
	json_end(json);
	events->time = event->time;
	events->page = page;
	events->written++;
}

static void map_write(struct html_events *events, const struct event *event)
{
	const struct map_event *map = &event->map;
	const char *object = map->label.object;
	struct json *json = events->json;

	object_begin(events, "map", event->time, space_of(events, event));
	json_number(json, "start", map->start >> PAGE_BITS);
	json_number(json, "end", map->end >> PAGE_BITS);
	json_string(json, "perms", region_perms(&(struct region){ .flags = map->flags }));
	json_string(json, "role", role_name(map->label.role));
	html_text(json, "object", object ? object_word(object) : NULL);
	json_end(json);
}

/* Pages go, with their mapping or without. An `end` of UNKNOWN is that of the mapping. */
static void release_write(struct html_events *events, const struct event *event, const char *type,
			  uint64_t start, uint64_t end)
{
	if (start >= end)
		return;
	/* Once the call has begun, another thread may be given the addresses. */
	object_begin(events, type, event->time - MIN(event->syscall.ns, event->time),
		     space_of(events, event));
	json_number(events->json, "start", page_up(start) >> PAGE_BITS);
	json_number(events->json, "end", end == UNKNOWN ? end : page_up(end) >> PAGE_BITS);
	json_end(events->json);
}

static void call_write(struct html_events *events, const struct event *event)
{
	const struct syscall_event *call = &event->syscall;
	const uint64_t *args = call->args, result = (uint64_t)call->result;

	if (!call->entered || !call->returned || syscall_error(call->result))
		return;
	if (g_str_equal(call->name, "munmap")) {
		release_write(events, event, "unmap", args[0], args[0] + args[1]);
	} else if (g_str_equal(call->name, "mremap") && !(args[3] & MREMAP_DONTUNMAP)) {
		release_write(events, event, "unmap", args[0] + (result == args[0] ? args[2] : 0),
			      args[0] + args[1]);
	} else if (g_str_equal(call->name, "madvise") && args[2] == MADV_DONTNEED) {
		release_write(events, event, "drop", args[0], args[0] + args[1]);
	} else if (g_str_equal(call->name, "shmdt")) {
		release_write(events, event, "unmap", args[0], UNKNOWN);
	} else if (g_str_equal(call->name, "brk")) {
		const unsigned int space = space_of(events, event);
		uint64_t *end = &g_array_index(events->breaks, uint64_t, space);

		release_write(events, event, "unmap", result, *end);
		*end = result;
	}
}

static void fork_write(struct html_events *events, const struct event *event)
{
	const unsigned int space = space_of(events, event);

	if (event->fork.shares_memory)
		g_hash_table_insert(events->spaces, GINT_TO_POINTER(event->fork.pid),
				    GUINT_TO_POINTER(space));
	else
		space_add(events, event, event->fork.pid, space);
}

static void phase_write(struct html_events *events, const struct event *event)
{
	/* That one comes with the new space. */
	if (event->phase == PHASE_EXECVE)
		return;
	object_begin(events, "phase", event->time, space_of(events, event));
	json_string(events->json, "name", phase_name(event->phase));
	json_end(events->json);
}

static void exec_write(struct html_events *events, const struct event *event)
{
	space_add(events, event, event->pid, UNKNOWN);
}

static void exit_write(struct html_events *events, const struct event *event)
{
	object_begin(events, "exit", event->time, space_of(events, event));
	json_end(events->json);
}

bool html_events_add(struct html_events *events, const struct event *event)
{
	static void (*const writers[EVENT_TYPES])(struct html_events *, const struct event *) = {
		[EVENT_FAULT] = fault_write, [EVENT_SYSCALL] = call_write,
		[EVENT_PHASE] = phase_write, [EVENT_EXEC] = exec_write,
		[EVENT_MAP] = map_write,     [EVENT_FORK] = fork_write,
		[EVENT_EXIT] = exit_write,
	};

	if (!writers[event->type])
		return true;
	if (events->written >= HTML_EVENTS_MAX)
		return false;
	writers[event->type](events, event);
	return true;
}
