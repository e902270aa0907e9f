// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"
#include "model/sharing.h"
#include "source/snapshot.h"
#include "view/diff.h"

static const struct argp diff_argp = {
	.args_doc = "BEFORE AFTER",
	.doc = "Show what changed between two snapshots: regions that came, went or changed, and "
	       "pages that became resident, were copied or were swapped.\v"
	       "Example:\n"
	       "  sudo vmview save 1234 -o a.vms; sleep 60; sudo vmview save 1234 -o b.vms\n"
	       "  vmview diff a.vms b.vms",
};

static int diff_run(int argc, char **argv)
{
	const struct options options = options_parse(&diff_argp, NULL, argc, argv);
	g_autoptr(GError) error = NULL;
	AUTO(space) before = NULL;
	AUTO(space) after = NULL;
	AUTO(changes) changes = NULL;

	if (!options.args[0] || !options.args[1])
		command_misuse("diff takes two snapshots; see 'vmview diff --help'");
	options_expect_end(options.args + 2);
	options_expect_end(options.command);
	before = snapshot_read(options.args[0], &error);
	after = before ? snapshot_read(options.args[1], &error) : NULL;
	if (!after)
		return command_status(error);
	changes = changes_new(before, after);
	space_adopt_notes(after, before);
	if (!changes->frames_known)
		space_note(
			after,
			"Which anonymous pages were copied is unknown: both snapshots must be saved by root.");
	if (!process_same_layout(&before->process, &after->process))
		space_note(after,
			   "These are of different runs, and are compared address by address.");
	if (options.json) {
		AUTO(json) json = json_new(stdout);

		diff_json(json, changes);
	} else {
		AUTO(term) term = options_term(&options, stdout);

		diff_show(term, changes);
	}
	return EXIT_SUCCESS;
}

const struct command diff_command = { "diff", "What changed between two snapshots?", diff_run };
