/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A program that a lab runs, with pipes for its input and output. It has no transparent huge
 * pages and the usual 8 MiB of stack, and it and its descendants end with the lab.
 */
#ifndef SOURCE_LAB_CHILD_H
#define SOURCE_LAB_CHILD_H

#include <stdio.h>

#include "model/base.h"

struct lab_child_setup {
	const char *directory;
	bool is_vmview; /* it keeps sudo's rights; any other program runs as the invoking user */
	bool converses; /* its input stays open, for lab_child_resume() */
	bool fixed_addresses;
	int errors; /* a descriptor for its standard error; 0 joins that to its output */
	int inherits; /* one more descriptor that it keeps, or 0 */
};

struct lab_child {
	pid_t pid;
	int input[2]; /* the reading end too, so that a write never raises SIGPIPE */
	FILE *output;
	size_t bytes_read;
};

struct lab_child *lab_child_start(char *const *argv, const struct lab_child_setup *setup,
				  GError **error);
/* The next line, without its end. NULL when there is no more, or with an error, too much. */
char *lab_child_read(struct lab_child *child, GError **error);
/* As if Enter was pressed. */
void lab_child_resume(const struct lab_child *child);
/* Waits for its end, and returns its status as a shell would. */
int lab_child_wait(const struct lab_child *child);
void lab_child_free(struct lab_child *child);
DEFINE_CLEANUP(lab_child)

/* Waits until all of a process's threads sleep, or for ten seconds. */
void lab_await_rest(pid_t pid);

#endif
