// SPDX-License-Identifier: GPL-2.0
#include "elf/pointee.h"

#include "elf/code.h"
#include "elf/place.h"
#include "elf/place_words.h"
#include "elf/types.h"
#include "elf/variables.h"

#define STRING_MAX 32
/* Shorter text, where no type promises any, is likely to be chance. */
#define GUESSED_STRING_MIN 3

struct frame_range {
	uint64_t start, end;
	const struct backtrace *backtrace;
	unsigned int index;
};

struct pointees {
	struct unwinder *unwinder;
	const struct stack_report *report;
	freed_test *is_freed;
	GArray *frames; /* struct frame_range of every thread, ascending */
	GHashTable *literals; /* text of files by address: many frames point at the same */
};

static void add_frames(GArray *ranges, const struct backtrace *backtrace)
{
	for (unsigned int i = 0; i < backtrace->frames->len; i++) {
		const struct frame *frame = backtrace_frame(backtrace, i);
		const struct frame_range range = { frame->sp - (i ? 0 : backtrace->abi->red_zone),
						   frame->cfa, backtrace, i };

		if (frame->cfa != UNKNOWN && frame->method != FRAME_SIGNAL &&
		    range.start < range.end)
			g_array_append_val(ranges, range);
	}
}

struct pointees *pointees_new(struct unwinder *unwinder, const struct stack_report *report,
			      freed_test *is_freed)
{
	struct pointees *pointees = g_new0(struct pointees, 1);

	pointees->unwinder = unwinder;
	pointees->report = report;
	pointees->is_freed = is_freed;
	pointees->literals = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	pointees->frames = g_array_new(false, false, sizeof(struct frame_range));
	array_for_each(const struct thread_report, thread, report->threads)
		add_frames(pointees->frames, thread->backtrace);
	g_array_sort(pointees->frames, ranges_compare);
	return pointees;
}

void pointees_free(struct pointees *pointees)
{
	g_array_unref(pointees->frames);
	g_hash_table_unref(pointees->literals);
	g_free(pointees);
}

static char *variable_at(const struct pointees *pointees, const struct backtrace *backtrace,
			 unsigned int index, uint64_t address)
{
	g_autoptr(GArray) variables = variables_locate(pointees->unwinder, backtrace, index);

	if (!variables)
		return NULL;
	array_for_each(const struct variable, variable, variables) {
		g_autofree char *member = NULL;

		if (variable->home != HOME_MEMORY || variable->size == UNKNOWN ||
		    address - variable->address >= variable->size)
			continue;
		member = variable_member(variable, address - variable->address);
		return g_strdup_printf("%s's %s",
				       variable->inlined_in					 ?:
					       backtrace_frame(backtrace, index)->code->function ?:
					       "?",
				       member);
	}
	return NULL;
}

static char *name_in_frame(const struct pointees *pointees, const struct frame_range *range,
			   uint64_t address)
{
	const struct frame *frame = backtrace_frame(range->backtrace, range->index);
	const struct object *object = frame->code->object;
	char *name = variable_at(pointees, range->backtrace, range->index, address);

	/* The arguments that it pushed belong to its callee. */
	if (!name && range->index)
		name = variable_at(pointees, range->backtrace, range->index - 1, address);
	if (name)
		return name;
	if (address < frame->sp)
		return g_strdup("below the stack pointer");
	if (frame->code->function)
		return g_strdup_printf("%s's frame", frame->code->function);
	if (object)
		return g_strdup_printf("%s+0x%" PRIx64 "'s frame", object_short_name(object),
				       frame->pc - object->bias);
	return g_strdup_printf("0x%" PRIx64 "'s frame", frame->pc);
}

static char *name_in_frames(const struct pointees *pointees, const struct thread *seen_from,
			    uint64_t address)
{
	const struct frame_range *range = ranges_find(pointees->frames, address);
	g_autofree char *name = range ? name_in_frame(pointees, range, address) : NULL;

	if (name && range->backtrace->thread != seen_from)
		return g_strdup_printf("%s, in thread %d", name, range->backtrace->thread->tid);
	return g_steal_pointer(&name);
}

static bool range_holds(struct range range, uint64_t address)
{
	return address >= range.start && address < range.end;
}

static char *name_in_environment(const struct startup *startup, uint64_t address)
{
	array_for_each(const struct startup_string, variable, startup->environment) {
		if (variable->text && address == variable->pointer)
			return g_strdup_printf("environment: %s", variable->text);
		if (variable->text && address == variable->pointer + strlen(variable->text) + 1)
			return g_strdup_printf("environment: the value of %s", variable->text);
	}
	return g_strdup("environment strings");
}

static char *name_in_startup(const struct startup *startup, uint64_t address)
{
	const uint64_t index = (address - startup->address) / startup->word_size;

	if (range_holds(startup->environment_text, address))
		return name_in_environment(startup, address);
	if (range_holds(startup->argument_text, address))
		return g_strdup("argument strings");
	if (!range_holds((struct range){ startup->address, startup->argument_text.start }, address))
		return NULL;
	if (!index)
		return g_strdup("argc, above main");
	if (index <= startup->argc + 1)
		return g_strdup_printf("argv[%" PRIu64 "], above main", index - 1);
	if (index - startup->argc - 2 <= startup->environment->len)
		return g_strdup_printf("envp[%" PRIu64 "], above main", index - startup->argc - 2);
	return g_strdup("the top of the stack");
}

char *pointees_name(struct pointees *pointees, const struct thread *seen_from, uint64_t address)
{
	const struct stack_report *report = pointees->report;
	const struct region *region = space_region_at(report->space, address);
	const struct part *part = region ? region_part_at(region, address) : NULL;
	const uint64_t sp = seen_from->registers.sp;
	char *name;

	if (!part)
		return NULL;
	name = name_in_frames(pointees, seen_from, address);
	if (!name && report->startup)
		name = name_in_startup(report->startup, address);
	if (!name && part->role == ROLE_STACK && address < sp && sp < part->end)
		name = g_strdup("below the stack pointer");
	return name ?: place_words(report->space, address);
}

/* A pointer to characters is as often a pointer to any bytes. */
static bool is_text(const char *text, size_t length, bool is_typed)
{
	for (size_t i = 0; i < length; i++)
		if (!g_ascii_isprint(text[i]) && !g_ascii_isspace(text[i]) &&
		    (!is_typed || (g_ascii_iscntrl(text[i]) && text[i] != '\033')))
			return false;
	return is_typed || length >= GUESSED_STRING_MIN;
}

/* A literal that the program has not touched yet is only in its file. */
static size_t read_literal(struct pointees *pointees, const struct place *place, char *text)
{
	char *kept = g_hash_table_lookup(pointees->literals, GSIZE_TO_POINTER(place->address));

	if (!kept) {
		kept = g_malloc0(STRING_MAX + 1);
		code_read(place->object, place->address, kept, STRING_MAX);
		g_hash_table_insert(pointees->literals, GSIZE_TO_POINTER(place->address), kept);
	}
	memcpy(text, kept, STRING_MAX);
	return STRING_MAX;
}

/* With no type to go by, only literals and arguments are read: other text may be a secret. */
static void append_string(struct pointees *pointees, const struct thread *thread, uint64_t address,
			  bool is_typed, GString *out)
{
	const struct startup *startup = pointees->report->startup;
	const struct place place = place_at(pointees->report->space, address);
	const bool is_literal = place.object && place.role == ROLE_RODATA;
	char text[STRING_MAX];
	size_t size, length;

	if (!is_typed && !is_literal && !(startup && range_holds(startup->argument_text, address)))
		return;
	size = is_literal ? read_literal(pointees, &place, text) :
			    unwinder_read(pointees->unwinder, thread, address, text, sizeof(text));
	length = strnlen(text, size);
	if (!size || !is_text(text, length, is_typed))
		return;
	g_string_append(out, ", ");
	quote_append(out, text, length);
	g_string_append(out, length == size ? "..." : "");
}

static char *describe(struct pointees *pointees, const struct thread *thread, uint64_t address,
		      bool is_string)
{
	g_autofree char *name = pointees_name(pointees, thread, address);
	GString *words;

	if (!name)
		return NULL;
	words = g_string_new(name);
	append_string(pointees, thread, address, is_string, words);
	return g_string_free(words, false);
}

/* A call that never returns may be its function's last instruction. */
static char *describe_return(const struct pointees *pointees, uint64_t address)
{
	const struct code_point *code = unwinder_code_at(pointees->unwinder, address - 1);
	const bool is_own = code->object && code->object->kind == OBJECT_EXECUTABLE;

	if (!code->function || !code->object)
		return place_words(pointees->report->space, address);
	return g_strdup_printf("%s%s%s+%" PRIu64, is_own ? "" : object_short_name(code->object),
			       is_own ? "" : " ", code->function, address - code->function_start);
}

static char *describe_variable(struct pointees *pointees, const struct thread *thread,
			       const struct variable *variable)
{
	const struct stack_report *report = pointees->report;
	const struct region *region = space_region_at(report->space, variable->word);
	const struct part *part = region ? region_part_at(region, variable->word) : NULL;

	if (!part)
		return g_strdup("nothing that is mapped");
	if (part->role == ROLE_HEAP && pointees->is_freed(report->context, variable->word))
		return g_strdup("heap, FREED");
	return describe(pointees, thread, variable->word, variable->is_string);
}

void pointees_fill(struct pointees *pointees, const struct thread *thread,
		   struct frame_contents *contents)
{
	array_for_each(struct slot, slot, contents->slots) {
		if (!slot->is_known || slot->kind == SLOT_CANARY ||
		    slot->size != thread_word_size(thread))
			continue;
		slot->points_at = slot->kind == SLOT_RETURN ?
					  describe_return(pointees, slot->word) :
					  describe(pointees, thread, slot->word, false);
	}
	if (!contents->variables)
		return;
	array_for_each(struct variable, variable, contents->variables)
		if (variable->is_pointer && variable->value && variable->word &&
		    !variable->is_unset)
			variable->points_at = describe_variable(pointees, thread, variable);
}
