// SPDX-License-Identifier: GPL-2.0
#include "cmd/address.h"
#include "cmd/subject.h"
#include "source/sharers.h"
#include "view/addr.h"

static const struct argp addr_argp = {
	.args_doc = "TARGET ADDRESS|SYMBOL[+OFFSET]...",
	.doc = "Follow an address from its symbol, through the page tables, to its bytes.\v"
	       "An ADDRESS is hexadecimal, with or without 0x. A word such as 'add' that could be "
	       "either is a symbol if there is one. An OFFSET is decimal, or hexadecimal with 0x. "
	       "A thread-local variable is shown once for each thread. "
	       "--brief leaves out the search for other processes that map the frame.\n\n"
	       "Examples:\n"
	       "  sudo vmview addr $$ main environ\n"
	       "  sudo vmview addr 1234 table+4096 0x7ffc87b5ca50",
};

static void finding_clear(void *data)
{
	struct finding *finding = data;

	g_clear_pointer(&finding->others, g_array_unref);
}

static int addr_run(int argc, char **argv)
{
	AUTO(subject) subject = subject_parse(&addr_argp, NULL, argc, argv);
	const struct options *options = &subject->options;
	g_autoptr(GArray) findings = g_array_new(false, false, sizeof(struct finding));
	g_autoptr(GError) error = NULL;
	AUTO(space) space = NULL;
	int status = EXIT_SUCCESS;

	g_array_set_clear_func(findings, finding_clear);
	if (!*options->args)
		command_misuse("which address or symbol? See 'vmview addr --help'");
	subject->accepts_snapshot = true;
	space = subject_load(subject, VMVIEW_QUERY_LAYOUT, &error);
	if (error)
		return command_status(error);
	for (char **arg = options->args; *arg; arg++) {
		g_autoptr(GArray) places = address_places(subject->target, space, *arg, &error);

		array_for_each(const struct place, place, places) {
			struct finding finding;

			if (!address_examine(subject->target, space, place, &finding, &error))
				break;
			if (!options->brief)
				finding.others = sharers_find(subject->target, finding.place.region,
							      &finding.page, options->source);
			g_array_append_val(findings, finding);
		}
		status |= command_status(error);
		g_clear_error(&error);
	}
	if (options->json) {
		AUTO(json) json = json_new(stdout);

		addr_json(json, space, findings);
	} else {
		AUTO(term) term = options_term(options, stdout);

		addr_show(term, space, findings);
	}
	return status;
}

const struct command addr_command = { "addr", "What is this address, from symbol to physical byte?",
				      addr_run };
