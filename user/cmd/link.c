// SPDX-License-Identifier: GPL-2.0
#include "view/link.h"

#include <errno.h>

#include "cmd/subject.h"
#include "elf/place_words.h"

struct request {
	struct link_choice choice;
	bool all;
};

static const struct argp_option link_options[] = {
	{ "all", 'a', .doc = "Show every object, not only the executable" },
	{ "got", 'g', .doc = "Show every GOT slot" },
	{ "sections", 's', .doc = "Show sections against segments, mappings and RAM" },
	{ "relocations", 'r', .doc = "Show relocations: the value in the file, and now" },
	{ 0 },
};

static error_t link_parse(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	(void)text;
	switch (key) {
	case 'a':
		request->all = true;
		return 0;
	case 'g':
		request->choice.got = true;
		return 0;
	case 's':
		request->choice.sections = true;
		return 0;
	case 'r':
		request->choice.relocations = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp link_argp = {
	link_options,
	link_parse,
	"TARGET [OBJECT...]",
	.doc = "Show a process's loaded objects, and what the loader has bound their symbols to.\v"
	       "An OBJECT is a path, a file name or an SO-NAME, or the part of one before a dot or "
	       "a dash: libc, ld. Its sections and GOT are shown, unless options choose.\n\n"
	       "Examples:\n"
	       "  sudo vmview link $$                  the objects, and the executable's GOT\n"
	       "  sudo vmview link $$ libc             libc's sections and GOT\n"
	       "  sudo vmview link $$ --all | grep interposed\n"
	       "  vmview link -r --at main -- ./a.out  what was patched before main",
};

static bool name_fits(const char *name, const char *word, bool whole)
{
	const size_t length = strlen(word);

	return name && !strncmp(name, word, length) &&
	       (!name[length] || (!whole && length && strchr(".-", name[length])));
}

static bool is_called(const struct linked *linked, const char *word, bool whole)
{
	return name_fits(linked->name, word, whole) ||
	       name_fits(linked->object->name, word, whole) ||
	       name_fits(linked->object->path, word, true) ||
	       name_fits(linked->loaded_as, word, true) ||
	       (!whole && g_str_equal(word, object_short_name(linked->object)));
}

static bool choose_called(GPtrArray *chosen, const struct linkage *linkage, const char *word,
			  bool whole)
{
	bool found = false;

	for (unsigned int i = 0; i < linkage->objects->len; i++) {
		struct linked *linked = linked_at(linkage->objects, i);

		if (!is_called(linked, word, whole))
			continue;
		found = true;
		if (!g_ptr_array_find(chosen, linked, NULL))
			g_ptr_array_add(chosen, linked);
	}
	return found;
}

static bool choose(struct request *request, const struct options *options,
		   const struct linkage *linkage, GError **error)
{
	struct link_choice *choice = &request->choice;
	const bool named = *options->args, every = request->all || (options->json && !named);
	const bool unspecified = !choice->got && !choice->sections && !choice->relocations;

	for (char **word = options->args; *word; word++)
		if (!choose_called(choice->objects, linkage, *word, true) &&
		    !choose_called(choice->objects, linkage, *word, false))
			return fail(
				error, ENOENT,
				"process %d has no object called '%s'; leave the name out for a list",
				linkage->space->process.pid, *word);
	for (unsigned int i = 0; !named && i < linkage->objects->len && (every || !i); i++)
		g_ptr_array_add(choice->objects, linked_at(linkage->objects, i));
	choice->tree = unspecified && !named;
	choice->overview = choice->tree && !every;
	choice->sections |= unspecified && named;
	choice->got |= unspecified || options->json;
	return true;
}

/* Pages are walked only where sections are to be shown, or where a read has failed. */
static bool examine(struct target *target, struct linkage *linkage,
		    const struct link_choice *choice, GError **error)
{
	struct range range = RANGE_NONE;

	for (unsigned int i = 0; i < choice->objects->len; i++) {
		struct linked *linked = linked_at(choice->objects, i);

		if (choice->got)
			slots_read_got(linkage, linked);
		if (choice->relocations)
			slots_read_relocations(linkage, linked);
		if (choice->sections)
			range = range_hull(range, (struct range){ linked->object->start,
								  linked->object->end });
	}
	range = range_hull(range, linkage->missed);
	/* A process that has gone or called execve reads as if all its pages were absent. */
	return range.start >= range.end ||
	       target_load_runs(target, linkage->space, VMVIEW_QUERY_RUNS, range, error);
}

static int link_run(int argc, char **argv)
{
	g_autoptr(GPtrArray) chosen = g_ptr_array_new();
	struct request request = { .choice.objects = chosen };
	AUTO(subject) subject = subject_parse(&link_argp, &request, argc, argv);
	const struct options *options = &subject->options;
	g_autoptr(GError) error = NULL;
	AUTO(space) space = NULL;
	AUTO(linkage) linkage = NULL;

	if (request.all && *options->args)
		command_misuse("--all shows every object: leave out either it or '%s'",
			       *options->args);
	space = subject_load(subject, VMVIEW_QUERY_LAYOUT, &error);
	if (error)
		return command_status(error);
	linkage = linkage_new(space, target_peek, subject->target);
	if (!choose(&request, options, linkage, &error) ||
	    !examine(subject->target, linkage, &request.choice, &error))
		return command_status(error);
	if (options->json) {
		AUTO(json) json = json_new(stdout);

		link_json(json, linkage, &request.choice);
	} else {
		AUTO(term) term = options_term(options, stdout);

		link_show(term, linkage, &request.choice);
	}
	return EXIT_SUCCESS;
}

const struct command link_command = { "link", "Objects, sections, PLT and GOT", link_run };
