// SPDX-License-Identifier: GPL-2.0
#include "cmd/subject.h"

#include "cmd/naming.h"

struct subject *subject_parse(const struct argp *own, void *input, int argc, char **argv)
{
	struct subject *subject = g_new0(struct subject, 1);

	subject->options = options_parse(own, input, argc, argv);
	options_expect_end(subject->options.command);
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
	subject->target = target_open(subject->pid, subject->options.source, error);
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
