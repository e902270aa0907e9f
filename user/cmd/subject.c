// SPDX-License-Identifier: GPL-2.0
#include "cmd/subject.h"

#include "cmd/naming.h"
#include "source/snapshot.h"

enum {
	OPTION_FROM = 0x200
};

struct parse {
	struct subject *subject;
	void *input;
};

static error_t parse_subject(int key, char *text, struct argp_state *state)
{
	const struct parse *parse = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = parse->input;
		state->child_inputs[1] = &parse->subject->destination;
		break;
	case OPTION_FROM:
		parse->subject->snapshot = text;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

/* A file in a pid's place is a program or a snapshot. */
static pid_t subject_pid(const char *text, bool runs_on)
{
	if (text && !g_ascii_isdigit(*text) && g_file_test(text, G_FILE_TEST_IS_REGULAR)) {
		if (g_file_test(text, G_FILE_TEST_IS_EXECUTABLE))
			command_misuse("'%s' is not a pid; to run it, write: %s-- %s", text,
				       runs_on ? "" : "--at main ", text);
		command_misuse("'%s' is not a pid; a snapshot goes after --from", text);
	}
	return options_pid(text);
}

static void subject_check(struct subject *subject, bool runs_on)
{
	const struct destination *destination = &subject->destination;
	struct options *options = &subject->options;

	if (destination->where.text && subject->snapshot)
		command_misuse("--at and --from are two targets; give one");
	if (destination->where.text && !options->command)
		command_misuse("--at needs a command to run, after '--': --at main -- ./a.out");
	if (destination->where.text)
		return;
	if (options->command && subject->snapshot)
		command_misuse("--from and a command are two targets; give one");
	if (options->command && !runs_on)
		command_misuse(
			"where should %s stop? Add --at main, or a function, FILE:LINE, entry or exit",
			*options->command);
	if (destination->hit || (destination->finish && !options->command))
		command_misuse("--hit and --finish go with --at WHERE -- COMMAND");
	if (!subject->snapshot && !options->command)
		subject->pid = subject_pid(*options->args++, runs_on);
}

static struct subject *subject_new(const struct argp *own, void *input, int argc, char **argv,
				   bool runs_on)
{
	static const char held[] =
		"TARGET is a pid, a thread's id, --from FILE, or --at WHERE -- COMMAND... "
		"The command is held at that place while vmview looks, and then killed. "
		"Other arguments come before the '--'.";
	static const char running[] =
		"TARGET is a pid, a thread's id, --from FILE, or [--at WHERE] -- COMMAND... "
		"The command runs on from that place, and is killed when vmview ends.";
	const struct argp_option options[] = {
		{ .doc = runs_on ? running : held, .group = -2 },
		{ "from", OPTION_FROM, "FILE",
		  .doc = "A snapshot from 'vmview save' (map, pages, addr and watch)" },
		{ 0 },
	};
	const struct argp_child children[] = { { .argp = own },
					       { .argp = &destination_argp, .group = -2 },
					       { 0 } };
	const struct argp argp = { options, parse_subject, .children = children };
	struct subject *subject = g_new0(struct subject, 1);

	subject->options = options_parse(&argp, &(struct parse){ subject, input }, argc, argv);
	subject_check(subject, runs_on);
	return subject;
}

struct subject *subject_parse(const struct argp *own, void *input, int argc, char **argv)
{
	return subject_new(own, input, argc, argv, false);
}

struct subject *subject_parse_running(const struct argp *own, void *input, int argc, char **argv)
{
	return subject_new(own, input, argc, argv, true);
}

void subject_free(struct subject *subject)
{
	if (subject->target && subject->destination.finish) {
		fflush(stdout);
		tracee_finish(subject->tracee);
	}
	if (subject->target)
		target_free(subject->target);
	if (subject->tracee)
		tracee_free(subject->tracee);
	g_free(subject);
}

static bool subject_run(struct subject *subject, GError **error)
{
	const struct options *options = &subject->options;

	subject->tracee = subject->terminal ?
				  tracee_start_on(subject->terminal, options->command, error) :
				  tracee_start(options->command, options->json, error);
	if (!subject->tracee || (subject->destination.where.text &&
				 !pursuit_run(subject->tracee, &subject->destination, error)))
		return false;
	subject->pid = subject->tracee->pid;
	return true;
}

bool subject_open(struct subject *subject, GError **error)
{
	if (subject->snapshot && !subject->accepts_snapshot)
		command_misuse(
			"this command needs a live process: a snapshot holds no memory contents");
	if (subject->options.command && !subject_run(subject, error))
		return false;
	subject->target = subject->snapshot ?
				  snapshot_open(subject->snapshot, error) :
				  target_open(subject->pid, subject->options.source, error);
	return subject->target;
}

struct space *subject_load(struct subject *subject, enum vmview_query detail, GError **error)
{
	AUTO(space) space = NULL;

	if (!subject_open(subject, error))
		return NULL;
	space = naming_load(subject->target, detail, error);
	return space->regions->len || !*error ? g_steal_pointer(&space) : NULL;
}
