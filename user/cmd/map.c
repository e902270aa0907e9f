// SPDX-License-Identifier: GPL-2.0
#include "cmd/map.h"

#include "cmd/subject.h"
#include "view/map.h"
#include "view/space_json.h"

static const struct argp_option map_options[] = {
	{ "all", 'a', .doc = "Give every mapping a row, however many there are" },
	{ 0 },
};

static const struct argp map_argp = {
	map_options,
	options_parse_all,
	"TARGET",
	.doc = "Draw a process's address space, and what each part of it costs.\v"
	       "Examples:\n"
	       "  vmview $$                    this shell\n"
	       "  sudo vmview map 1 --all      every mapping of pid 1\n"
	       "  vmview map $$ --json | jq .totals.pss",
};

static int map_subject(struct subject *subject, bool all)
{
	const struct options *options = &subject->options;
	g_autoptr(GError) error = NULL;
	AUTO(space) space = NULL;

	subject->accepts_snapshot = true;
	space = subject_load(subject, options->json ? VMVIEW_QUERY_TOTALS : VMVIEW_QUERY_RUNS,
			     &error);
	if (space && options->json) {
		AUTO(json) json = json_new(stdout);

		map_json(json, space);
	} else if (space) {
		AUTO(term) term = options_term(options, stdout);

		map_show(term, space, all);
	}
	return command_status(error);
}

int map_report(const char *path, const struct options *options)
{
	AUTO(subject) subject = g_new(struct subject, 1);

	*subject = (struct subject){ .options = *options, .snapshot = path };
	return map_subject(subject, false);
}

static int map_run(int argc, char **argv)
{
	bool all = false;
	AUTO(subject) subject = subject_parse(&map_argp, &all, argc, argv);

	options_expect_end(subject->options.args);
	return map_subject(subject, all);
}

const struct command map_command = { "map", "What is in this address space, and what does it cost?",
				     map_run };
