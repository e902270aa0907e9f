// SPDX-License-Identifier: GPL-2.0
#include "cmd/subject.h"

#include "cmd/naming.h"
#include "source/snapshot.h"

enum { OPTION_FROM = 0x200 };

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
		break;
	case OPTION_FROM:
		parse->subject->snapshot = text;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

struct subject *subject_parse(const struct argp *own, void *input, int argc, char **argv)
{
	static const struct argp_option options[] = {
		{ .doc = "TARGET is a pid, a thread's id, or:", .group = -2 },
		{ "from", OPTION_FROM, "FILE", .doc = "A snapshot from 'vmview save' (map, pages and addr)" },
		{ 0 },
	};
	const struct argp_child children[] = { { .argp = own }, { 0 } };
	const struct argp argp = { options, parse_subject, .children = children };
	struct subject *subject = g_new0(struct subject, 1);

	subject->options = options_parse(&argp, &(struct parse){ subject, input }, argc, argv);
	options_expect_end(subject->options.command);
	if (!subject->snapshot)
		subject->pid = options_pid(*subject->options.args++);
	return subject;
}

void subject_free(struct subject *subject)
{
	if (subject->target)
		target_free(subject->target);
	g_free(subject);
}

bool subject_open(struct subject *subject, GError **error)
{
	if (subject->snapshot && !subject->accepts_snapshot)
		command_misuse("this command needs a live process: a snapshot holds no memory contents");
	subject->target = subject->snapshot ? snapshot_open(subject->snapshot, error) :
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
