// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cmd/subject.h"
#include "elf/place_words.h"
#include "model/pages.h"
#include "view/pages.h"
#include "view/space_json.h"

/* Up to this many pages in RAM, the list gives each frame without being asked. */
#define FRAMES_LISTED_MAX 256

struct selection {
	struct range range;
	enum role role; /* ROLE_COUNT for any */
	const char *name; /* of an object or an address, which takes the space to resolve */
};

static const struct argp_option pages_options[] = {
	{ "all", 'a', .doc = "List every run and every frame, however many there are" },
	{ 0 },
};

static const struct argp pages_argp = {
	pages_options,
	options_parse_all,
	"TARGET [ROLE | OBJECT | ADDRESS | START-END]",
	.doc = "Show which pages are in RAM, and in which frames.\v"
	       "ROLE is one of the words that 'vmview map --all' shows: text, data, bss, heap, stack... "
	       "An OBJECT is the program or a library. An ADDRESS stands for its whole mapping.\n\n"
	       "Examples:\n"
	       "  sudo vmview pages $$ heap\n"
	       "  sudo vmview pages $$ libc\n"
	       "  sudo vmview pages 1234 7f4f8dec2000-7f4f8dfc3000 --all",
};

static struct selection selection_parse(char **args)
{
	struct selection selection = { RANGE_ALL, ROLE_COUNT, NULL };

	if (!*args)
		return selection;
	options_expect_end(args + 1);
	if (!role_parse(*args, &selection.role) && !parse_range(*args, &selection.range))
		selection.name = *args;
	return selection;
}

static bool object_is_called(const struct object *object, const char *name)
{
	return object && (g_str_equal(name, object->name) || g_str_equal(name, object->path) ||
			  g_str_equal(name, object_short_name(object)));
}

/* The object of that name, or the mapping at that address. */
static struct range range_named(const struct space *space, const char *name)
{
	g_autoptr(GString) roles = NULL;
	uint64_t address;

	for (unsigned int i = 0; i < space->regions->len; i++) {
		const struct object *object = space_region(space, i)->object;

		if (object_is_called(object, name))
			return (struct range){ page_down(object->start), page_up(object->end) };
	}
	if (parse_address(name, &address)) {
		const struct region *region = space_region_at(space, address);

		return region ? (struct range){ region->start, region->end } :
				(struct range){ address, address };
	}
	roles = g_string_new(NULL);
	for (enum role role = 0; role < ROLE_UNMAPPED; role++)
		g_string_append_printf(roles, " %s", role_name(role));
	command_misuse("'%s' is no address, START-END or loaded object, nor a role:%s", name,
		       roles->str);
}

static void add_parts(GArray *stretches, const struct region *region, enum role role)
{
	struct range *last = NULL;

	for (const struct part *part = region->parts; part < region->parts + region->part_count;
	     part++) {
		const struct range pages = { page_down(part->start), page_up(part->end) };

		if (part->role != role)
			continue;
		if (last && last->end >= pages.start) {
			last->end = pages.end;
			continue;
		}
		g_array_append_val(stretches, pages);
		last = &g_array_index(stretches, struct range, stretches->len - 1);
	}
}

static GArray *selection_stretches(const struct selection *selection, const struct space *space)
{
	GArray *stretches = g_array_new(false, false, sizeof(struct range));

	for (unsigned int i = space_region_index(space, selection->range.start);
	     i < space->regions->len && space_region(space, i)->start < selection->range.end; i++) {
		const struct range pages = region_clip(space_region(space, i), selection->range);

		if (selection->role == ROLE_COUNT)
			g_array_append_val(stretches, pages);
		else
			add_parts(stretches, space_region(space, i), selection->role);
	}
	return stretches;
}

static bool has_few_frames(const struct space *space, const GArray *stretches)
{
	uint64_t counts[PAGE_KINDS] = { 0 };

	array_for_each(const struct range, stretch, stretches)
		pages_count(space, *stretch, counts);
	return counts[PAGE_PRIVATE] + counts[PAGE_COW] + counts[PAGE_FILE] <= FRAMES_LISTED_MAX;
}

static bool load_runs(struct target *target, struct space *space, const GArray *stretches,
		      bool every_frame, GError **error)
{
	const struct range hull = {
		g_array_index(stretches, struct range, 0).start,
		g_array_index(stretches, struct range, stretches->len - 1).end
	};

	if (!every_frame) {
		if (!target_load_runs(target, space, VMVIEW_QUERY_RUNS, hull, error))
			return false;
		if (!has_few_frames(space, stretches))
			return true;
	}
	return target_load_runs(target, space, VMVIEW_QUERY_FRAMES, hull, error);
}

static int pages_run(int argc, char **argv)
{
	bool all = false;
	AUTO(subject) subject = subject_parse(&pages_argp, &all, argc, argv);
	const struct options *options = &subject->options;
	struct selection selection = selection_parse(options->args);
	g_autoptr(GError) error = NULL;
	AUTO(space) space = NULL;
	g_autoptr(GArray) stretches = NULL;

	subject->accepts_snapshot = true;
	space = subject_load(subject, VMVIEW_QUERY_LAYOUT, &error);
	if (error)
		return command_status(error);
	if (selection.name)
		selection.range = range_named(space, selection.name);
	stretches = selection_stretches(&selection, space);
	if (!stretches->len) {
		fail(&error, ENOENT, "process %d has nothing mapped %s %s", space->process.pid,
		     selection.role != ROLE_COUNT ? "with the role" :
		     selection.name		  ? "at" :
						    "in",
		     *options->args ?: "it");
		return command_status(error);
	}
	if (!load_runs(subject->target, space, stretches, all || options->json, &error))
		return command_status(error);
	if (options->json) {
		AUTO(json) json = json_new(stdout);

		pages_json(json, space, stretches);
	} else {
		AUTO(term) term = options_term(options, stdout);

		pages_show(term, space, stretches, all);
	}
	return EXIT_SUCCESS;
}

const struct command pages_command = { "pages", "Which pages are in RAM, and in which frames?",
				       pages_run };
