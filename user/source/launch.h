/* SPDX-License-Identifier: GPL-2.0 */
/* A command, run as the invoking user and held just before its one execve. */
#ifndef SOURCE_LAUNCH_H
#define SOURCE_LAUNCH_H

#include "model/base.h"

struct launch {
	pid_t pid;
	char *path; /* where PATH led */
	int channel;
	bool released;
};

/*
 * The child inherits signal masks, dispositions and limits as they are now, so call this
 * before changing any, and before starting threads. It can be seized with ptrace while held.
 * If vmview dies first, the command never runs.
 */
struct launch *launch_hold(char *const *argv, GError **error);
/*
 * The same, in a session of its own, with this terminal in place of each of its standard input,
 * output and error that is one.
 */
struct launch *launch_hold_on(int terminal, char *const *argv, GError **error);
/* Lets it go on to execve. Does not wait. */
void launch_release(struct launch *launch);
/* Once the child has exited: false, with the reason, if that is because execve failed. */
bool launch_check(const struct launch *launch, GError **error);
/* Reaps a child that was never released. One that was is the caller's to wait for. */
void launch_free(struct launch *launch);
DEFINE_CLEANUP(launch)

/* A status from wait(), as a shell would give it: the exit code, or 128 plus the signal. */
int launch_exit_code(int status);

#endif
