/* SPDX-License-Identifier: GPL-2.0 */
/* The TARGET of a command line. */
#ifndef CMD_SUBJECT_H
#define CMD_SUBJECT_H

#include "cmd/command.h"
#include "cmd/pursuit.h"

struct subject {
	struct options options; /* args: what follows the TARGET */
	pid_t pid;
	const char *snapshot; /* --from */
	bool accepts_snapshot; /* set it, before opening, if the command needs no memory contents */
	struct destination destination; /* --at */
	int terminal; /* set it, before opening, to run the command on that; 0 for vmview's own */
	/* With --at, once opened: the command, held by ptrace. stop.tid is who arrived. */
	struct tracee *tracee;
	struct target *target; /* once opened */
};

/* options_parse() for a command that takes a TARGET. Exits on misuse. */
struct subject *subject_parse(const struct argp *own, void *input, int argc, char **argv);
/* The same for one that lets the COMMAND run on. Without --at, it is held where execve ends. */
struct subject *subject_parse_running(const struct argp *own, void *input, int argc, char **argv);
/* A command that --at started ends here, so print first. */
void subject_free(struct subject *subject);
DEFINE_CLEANUP(subject)

/* Sets subject->target. */
bool subject_open(struct subject *subject, GError **error);
/*
 * Opens the target, and gives its whole address space, named. It is NULL only if
 * there is nothing to show: an error can come with a part of the space.
 */
struct space *subject_load(struct subject *subject, enum vmview_query detail, GError **error);

#endif
