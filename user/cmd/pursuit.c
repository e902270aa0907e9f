// SPDX-License-Identifier: GPL-2.0
#include "cmd/pursuit.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/scene.h"
#include "elf/debuginfo.h"
#include "model/ending.h"
#include "model/syscall.h"
#include "model/x86_calls.h"

/* Any _start hands main to the C library within this many instructions. */
#define START_STEPS_MAX 64

enum {
	OPTION_AT = 0x300,
	OPTION_HIT,
	OPTION_FINISH
};

struct pursuit {
	struct tracee *tracee;
	const struct where *where;
	struct scene *scene;
	GArray *spots; /* empty until the place is found */
	struct object home; /* the object that holds them */
	GHashTable *barren; /* the images that do not */
	uint64_t hits;
	bool started; /* the entry point has been passed, so the libraries are loaded */
	bool loading; /* code has been mapped, and its file is still open */
};

static error_t destination_parse(int key, char *text, struct argp_state *state)
{
	struct destination *destination = state->input;
	g_autoptr(GError) error = NULL;

	switch (key) {
	case OPTION_AT:
		if (destination->where.text)
			command_misuse("--at is given twice; a command is run to one place");
		if (!where_parse(text, &destination->where, &error))
			command_misuse("%s", error->message);
		break;
	case OPTION_HIT:
		destination->hit = options_count("--hit", text);
		break;
	case OPTION_FINISH:
		destination->finish = true;
		break;
	case ARGP_KEY_SUCCESS:
		if (destination->hit > 1 && destination->where.text &&
		    destination->where.kind == WHERE_EXIT)
			command_misuse("a program exits only once: leave out --hit");
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option destination_options[] = {
	{ "at", OPTION_AT, "WHERE",
	  .doc = "Run the COMMAND after '--' up to a function, FILE:LINE, entry or exit" },
	{ "hit", OPTION_HIT, "N", .doc = "Stop the Nth time that it gets there" },
	{ "finish", OPTION_FINISH, .doc = "Afterwards let it run to its end, rather than kill it" },
	{ 0 },
};

const struct argp destination_argp = { .options = destination_options,
				       .parser = destination_parse };

void pursuit_expect_command(const struct options *options, const char *name)
{
	if (!options->command)
		command_misuse("%s runs a command, given after '--': vmview %s -- ./a.out", name,
			       name);
	options_expect_end(options->args);
}

static bool is_function(const struct where *where, const char *name)
{
	return where->kind == WHERE_FUNCTION && g_str_equal(where->name, name);
}

/* The loader has a strlen and a malloc of its own, and runs before the ones meant are loaded. */
static bool may_hold(const struct pursuit *pursuit, const struct object *object)
{
	const char *name = pursuit->where->name;

	if (g_hash_table_contains(pursuit->barren, object->image))
		return false;
	if (object->kind == OBJECT_VDSO)
		return pursuit->started;
	if (is_function(pursuit->where, "main"))
		return object->kind == OBJECT_EXECUTABLE;
	return object->kind != OBJECT_INTERPRETER || pursuit->started ||
	       g_str_has_prefix(name, "_dl_") || g_str_has_prefix(name, "dl_");
}

static void spots_set(struct pursuit *pursuit, uint64_t address)
{
	const struct where_spot spot = { .address = address, .body = address };

	g_array_set_size(pursuit->spots, 0);
	g_array_append_val(pursuit->spots, spot);
}

static void spots_comment(const struct pursuit *pursuit)
{
	const struct where *where = pursuit->where;
	const int line = g_array_index(pursuit->spots, struct where_spot, 0).line;

	if (line != where->line)
		command_warn("%s has no code; running to line %d instead", where->text, line);
	if (pursuit->spots->len > BREAKPOINTS_MAX)
		command_warn("%s is in %u places, and the CPU can watch only the first %d",
			     where->text, pursuit->spots->len, BREAKPOINTS_MAX);
}

static bool home_is_loaded(const struct pursuit *pursuit)
{
	const struct region *region = space_region_at(pursuit->scene->space, pursuit->home.start);

	return region && region->object && region->object->image == pursuit->home.image &&
	       region->object->bias == pursuit->home.bias;
}

/* Looks in the order in which the dynamic linker does. mmap hands out addresses from the top. */
static bool spots_find(struct pursuit *pursuit, GError **error)
{
	static const enum object_kind order[] = { OBJECT_EXECUTABLE, OBJECT_LIBRARY,
						  OBJECT_INTERPRETER, OBJECT_VDSO };

	g_array_set_size(pursuit->spots, 0);
	for (size_t kind = 0; kind < G_N_ELEMENTS(order); kind++) {
		for (unsigned int i = pursuit->scene->space->objects->len; i--;) {
			const struct object *object = space_object(pursuit->scene->space, i);

			if (object->kind != order[kind] || !may_hold(pursuit, object))
				continue;
			if (!where_find(pursuit->where, object, pursuit->spots, error))
				return false;
			if (pursuit->spots->len) {
				pursuit->home = *object;
				spots_comment(pursuit);
				return true;
			}
			g_hash_table_add(pursuit->barren, object->image);
		}
	}
	return true;
}

/* The objects have changed. */
static bool search(struct pursuit *pursuit, GError **error)
{
	g_clear_pointer(&pursuit->scene, scene_free);
	pursuit->scene = scene_open(pursuit->tracee->stop.tid, error);
	if (!pursuit->scene)
		return false;
	if (pursuit->where->kind == WHERE_ENTRY) {
		spots_set(pursuit, pursuit->scene->space->process.entry);
		return true;
	}
	return (pursuit->spots->len && home_is_loaded(pursuit)) || spots_find(pursuit, error);
}

/*
 * Libraries are noticed by their syscalls, which works with any loader and is in time for
 * constructors and IFUNC resolvers. What dlopen brought can go, and come back elsewhere.
 */
static bool arm(struct pursuit *pursuit, GError **error)
{
	const GArray *spots = pursuit->spots;
	struct breakpoints breakpoints = { 0 };

	if (!pursuit->started)
		pursuit->tracee->stop_at_syscalls = !spots->len;
	else
		pursuit->tracee->stop_at_syscalls = spots->len ?
							    pursuit->home.kind == OBJECT_LIBRARY :
							    pursuit->where->kind != WHERE_EXIT;
	if (!spots->len && !pursuit->started)
		breakpoints.addresses[0] = pursuit->scene->space->process.entry;
	for (unsigned int i = 0; i < MIN(spots->len, BREAKPOINTS_MAX); i++)
		breakpoints.addresses[i] = g_array_index(spots, struct where_spot, i).address;
	return tracee_set_breakpoints(pursuit->tracee, &breakpoints, error);
}

/* With no symbol, main is the code of the program's own that _start passes to its first call. */
static void main_find(struct pursuit *pursuit)
{
	struct tracee *tracee = pursuit->tracee;
	const struct vmview_registers *now = &tracee->stop.registers;

	for (int steps = 0; steps < START_STEPS_MAX; steps++) {
		const uint64_t from = now->ip;
		const struct region *region;
		uint64_t argument;

		if (tracee_step(tracee)->cause > STOP_SIGNAL)
			return;
		if (now->ip - from <= X86_INSTRUCTION_MAX)
			continue;
		argument =
			x86_first_argument(now, tracee_peek(tracee, now->sp + x86_word_size(now)));
		region = space_region_at(pursuit->scene->space, argument);
		if (region && (region->flags & VMVIEW_VMA_EXEC) && region->object &&
		    region->object->kind == OBJECT_EXECUTABLE) {
			pursuit->home = *region->object;
			spots_set(pursuit, argument);
			return;
		}
	}
}

static bool fail_if_inlined(const struct pursuit *pursuit, const struct object *object,
			    GError **error)
{
	g_autofree char *hosts = object ? where_inlined(pursuit->where, object) : NULL;

	return !hosts ||
	       fail(error, ENOENT,
		    "%s was inlined into %s, so there is no call to stop at; "
		    "give one of its lines as FILE:LINE, or compile with -O0 or -fno-inline",
		    pursuit->where->name, hosts);
}

static bool fail_unknown(const struct pursuit *pursuit, GError **error)
{
	const struct object *program = space_executable(pursuit->scene->space);
	const bool has_dwarf = program && debuginfo_open(program->image);
	const char *comm = pursuit->scene->space->process.comm;

	if (pursuit->where->kind == WHERE_LINE)
		return fail(error, ENOENT, "neither %s nor its libraries have lines from %s%s",
			    comm, pursuit->where->name, has_dwarf ? "" : "; compile it with -g");
	return fail(error, ENOENT, "neither %s nor its libraries have a function called %s%s", comm,
		    pursuit->where->name,
		    has_dwarf ? "" : "; if it was stripped or inlined, compile with -g to tell");
}

/* The libraries are loaded, and the place is in none. Only go on if it may yet turn up. */
static bool at_entry(struct pursuit *pursuit, GError **error)
{
	pursuit->started = true;
	if (!search(pursuit, error))
		return false;
	if (!pursuit->spots->len && is_function(pursuit->where, "main"))
		main_find(pursuit);
	if (pursuit->spots->len || pursuit->where->kind == WHERE_EXIT)
		return true;
	if (!fail_if_inlined(pursuit, space_executable(pursuit->scene->space), error))
		return false;
	for (unsigned int i = 0; i < pursuit->scene->space->objects->len; i++) {
		if (!where_may_appear(space_object(pursuit->scene->space, i)))
			continue;
		if (isatty(STDERR_FILENO))
			command_warn("%s has no %s so far; running on, in case it loads more code",
				     pursuit->scene->space->process.comm, pursuit->where->text);
		return true;
	}
	return fail_unknown(pursuit, error);
}

static bool at_syscall(struct pursuit *pursuit, GError **error)
{
	const struct vmview_registers *registers = &pursuit->tracee->stop.registers;

	pursuit->loading |= x86_syscall_maps_code(registers);
	if (!pursuit->loading ||
	    x86_syscall_number(registers) != syscall_number(x86_word_size(registers), "close"))
		return true;
	pursuit->loading = false;
	return search(pursuit, error);
}

static void at_resolver(struct pursuit *pursuit)
{
	struct tracee *tracee = pursuit->tracee;
	const uint64_t caller = tracee_peek(tracee, tracee->stop.registers.sp);

	if (tracee_run_to(tracee, caller)->cause == STOP_BREAKPOINT)
		spots_set(pursuit, tracee->stop.registers.ax);
}

/* Counting at a function's first instruction is right even if its body opens with a loop. */
static bool at_breakpoint(struct pursuit *pursuit, const struct destination *destination)
{
	struct tracee *tracee = pursuit->tracee;

	array_for_each(const struct where_spot, spot, pursuit->spots) {
		if (spot->address != tracee->stop.registers.ip)
			continue;
		if (spot->resolver) {
			at_resolver(pursuit);
			return false;
		}
		if (++pursuit->hits < destination->hit)
			return false;
		return destination->before_prologue || spot->body == spot->address ||
		       tracee_run_to(tracee, spot->body)->cause == STOP_BREAKPOINT;
	}
	return false;
}

static bool fail_unreached(const struct pursuit *pursuit, uint64_t wanted, GError **error)
{
	g_autofree char *ending = ending_describe(pursuit->tracee->stop.status);
	const char *comm = pursuit->scene->space->process.comm, *place = pursuit->where->text;

	if (pursuit->hits)
		return fail(error, ENOENT,
			    "%s was reached only %" PRIu64 " time%s, not %" PRIu64 ", before %s %s",
			    place, pursuit->hits, plural(pursuit->hits), wanted, comm, ending);
	if (!pursuit->spots->len && pursuit->started && pursuit->where->kind != WHERE_EXIT)
		return fail_unknown(pursuit, error);
	return fail_if_inlined(pursuit, space_executable(pursuit->scene->space), error) &&
	       fail(error, ENOENT, "%s was never reached: %s %s first", place, comm, ending);
}

static bool at_ending(const struct pursuit *pursuit)
{
	const int status = pursuit->tracee->stop.status;

	if (pursuit->where->kind != WHERE_EXIT)
		return false;
	if (WIFSIGNALED(status))
		command_warn("%s is being killed by %s; 'vmview why' explains a crash",
			     pursuit->scene->space->process.comm, signal_name(WTERMSIG(status)));
	return true;
}

static bool at_exec(struct pursuit *pursuit, GError **error)
{
	pursuit->started = false;
	g_array_set_size(pursuit->spots, 0);
	return search(pursuit, error);
}

static bool pursue(struct pursuit *pursuit, const struct destination *destination, GError **error)
{
	for (bool well = at_exec(pursuit, error); well && arm(pursuit, error);) {
		switch (tracee_run(pursuit->tracee)->cause) {
		case STOP_EXEC:
			well = at_exec(pursuit, error);
			break;
		case STOP_SYSCALL:
			well = at_syscall(pursuit, error);
			break;
		case STOP_BREAKPOINT:
			if (!pursuit->spots->len && !pursuit->started)
				well = at_entry(pursuit, error);
			else if (at_breakpoint(pursuit, destination))
				return true;
			break;
		case STOP_ENDING:
			if (at_ending(pursuit))
				return true;
			break;
		case STOP_ENDED:
			return fail_unreached(pursuit, destination->hit, error);
		default:
			break;
		}
	}
	return false;
}

bool pursuit_run(struct tracee *tracee, const struct destination *destination, GError **error)
{
	g_autoptr(GArray) spots = g_array_new(false, false, sizeof(struct where_spot));
	g_autoptr(GHashTable) barren = g_hash_table_new(NULL, NULL);
	struct pursuit pursuit = { tracee, &destination->where, .spots = spots, .barren = barren };
	const bool arrived = pursue(&pursuit, destination, error);

	g_clear_pointer(&pursuit.scene, scene_free);
	if (!arrived)
		return false;
	tracee->stop_at_syscalls = false;
	tracee_hold(tracee);
	return tracee_set_breakpoints(tracee, &(struct breakpoints){ 0 }, error);
}
