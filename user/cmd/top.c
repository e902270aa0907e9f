// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>

#include "cmd/command.h"
#include "cmd/naming.h"
#include "source/module.h"
#include "source/process.h"
#include "view/top.h"

enum {
	OPTION_SORT = 0x300,
	OPTION_BY
};

struct request {
	unsigned int sort;
	bool by_library;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	static const char *const keys[] = { "pid",  "comm", "rss",  "pss",  "private",
					    "swap", "code", "data", "heap", "stack",
					    "anon", "file", NULL };
	static const char *const views[] = { "process", "library", NULL };
	struct request *request = state->input;

	switch (key) {
	case OPTION_SORT:
		/* Two columns have other headings than their JSON fields. */
		request->sort = options_choice("--sort",
					       !g_ascii_strcasecmp(text, "own")	    ? "private" :
					       !g_ascii_strcasecmp(text, "command") ? "comm" :
										      text,
					       keys);
		break;
	case OPTION_BY:
		request->by_library = options_choice("--by", text, views);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option top_options[] = {
	{ "sort", OPTION_SORT, "KEY",
	  .doc = "pss (the default), rss, private, swap, pid, comm, or a role's column: code, data, heap, stack, anon or file" },
	{ "by", OPTION_BY, "WHAT",
	  .doc = "process (the default), or library: each ELF file across all processes" },
	{ 0 },
};

static const struct argp top_argp = {
	top_options,
	parse_option,
	.doc = "List every process with what its memory costs, split by role.\v"
	       "Examples:\n"
	       "  sudo vmview top --sort heap\n"
	       "  sudo vmview top --by library",
};

static void census_take(struct census *census, pid_t pid, enum source_choice choice)
{
	g_autoptr(GError) error = NULL;
	AUTO(target) target = target_open(pid, choice, &error);
	AUTO(space) space = target ? naming_load(target, VMVIEW_QUERY_RUNS, &error) : NULL;

	if (target && !error) {
		/* smaps rounds each region's PSS down, and the sum drifts. */
		const uint64_t rollup =
			target->source == &module_source ? UNKNOWN : process_pss(target->proc);

		census_add(census, space, rollup == UNKNOWN ? space_usage(space).pss : rollup);
	} else if (error->code == EACCES) {
		census->denied++;
	} else if (error->code != ENXIO && error->code != EOWNERDEAD) {
		g_array_append_val(census->gone, pid);
	}
}

static int top_run(int argc, char **argv)
{
	struct request request = { .sort = SORT_PSS };
	const struct options options = options_parse(&top_argp, &request, argc, argv);
	AUTO(census) census = census_new();
	g_autoptr(GError) error = NULL;
	g_autoptr(GArray) pids = NULL;

	options_expect_end(options.args);
	options_expect_end(options.command);
	if (options.source == SOURCE_MODULE && !module_check(&error))
		return command_status(error);
	pids = proc_list(AT_FDCWD, "/proc");
	array_for_each(const pid_t, pid, pids)
		census_take(census, *pid, options.source);
	census_sort(census, request.sort);
	if (options.json) {
		AUTO(json) json = json_new(stdout);

		top_json(json, census,
			 options.source != SOURCE_PROCFS && module_check(NULL) ? "module" :
										 "procfs");
	} else {
		AUTO(term) term = options_term(&options, stdout);

		top_show(term, census, request.by_library);
	}
	return EXIT_SUCCESS;
}

const struct command top_command = { "top", "Every process: RSS, PSS, private and swap, by role",
				     top_run };
