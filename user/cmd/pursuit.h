/* SPDX-License-Identifier: GPL-2.0 */
/* --at WHERE [--hit N]: runs a command up to a place in its code. */
#ifndef CMD_PURSUIT_H
#define CMD_PURSUIT_H

#include "cmd/command.h"
#include "elf/where.h"
#include "source/tracee.h"

struct destination {
	struct where where; /* its text is NULL without --at */
	uint64_t hit; /* 0 without --hit */
	bool finish; /* afterwards, let the program run to its end */
	bool before_prologue;
};

/* Its input is a struct destination. */
extern const struct argp destination_argp;

/*
 * Takes a tracee from its STOP_EXEC to the destination, and holds every thread there.
 * tracee->stop.tid is the one that arrived. If none ever does, the error says why.
 */
bool pursuit_run(struct tracee *tracee, const struct destination *destination, GError **error);

/* For the commands that take no pid. Exits on misuse. */
void pursuit_expect_command(const struct options *options, const char *name);

#endif
