// SPDX-License-Identifier: GPL-2.0
#include "cmd/subject.h"
#include "elf/symbols.h"
#include "source/snapshot.h"
#include "view/picture.h"
#include "view/space_json.h"

static const struct argp_option save_options[] = {
	{ "output", 'o', "FILE", .doc = "Where to keep the snapshot" },
	{ 0 },
};

static const struct argp save_argp = {
	save_options,
	options_parse_output,
	"TARGET -o FILE",
	.doc = "Keep a snapshot of an address space: its mappings, pages, frames and symbols, and "
	       "none of its contents.\v"
	       "Examples:\n"
	       "  sudo vmview save 1234 -o before.vms\n"
	       "  vmview map --from before.vms         anywhere, without root\n"
	       "  vmview diff before.vms after.vms",
};

static int save_run(int argc, char **argv)
{
	const char *path = NULL;
	AUTO(subject) subject = subject_parse(&save_argp, (void *)&path, argc, argv);
	const struct options *options = &subject->options;
	g_autoptr(GError) error = NULL;
	AUTO(space) space = NULL;

	options_expect_end(options->args);
	if (!path)
		command_misuse("save where? Give -o FILE");
	space = subject_load(subject, VMVIEW_QUERY_FRAMES, &error);
	if (error)
		return command_status(error);
	space->saved_at = time(NULL);
	for (unsigned int i = 0; i < space->objects->len; i++)
		symbols_load(space_object(space, i)->image);
	if (!snapshot_write(path, space, &error))
		return command_status(error);
	if (options->json) {
		AUTO(json) json = json_new(stdout);

		json_begin_space(json, space);
		json_string(json, "file", path);
		json_end(json);
	} else {
		/* Not on stdout, which the snapshot itself may be going to. */
		AUTO(term) term = options_term(options, stderr);

		view_notes(term, space);
	}
	return EXIT_SUCCESS;
}

const struct command save_command = { "save", "Keep a snapshot", save_run };
