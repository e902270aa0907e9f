/* SPDX-License-Identifier: GPL-2.0 */
/* One live trace, from loading the probes to the command's exit status. */
#ifndef CMD_TRACING_H
#define CMD_TRACING_H

#include <stdio.h>

#include "elf/site.h"
#include "source/target.h"

#define TRACING_BUFFER_MIB 16

struct tracing_request {
	char **command; /* to run; if NULL, the processes are attached to */
	const pid_t *pids;
	size_t pid_count;
	enum source_choice source; /* of their layouts */
	enum site_lines lines;
	uint64_t buffer_mib; /* a power of two; 0 for the default */
};

/* Does all that can fail, so that the caller need not touch its output files until then. */
struct tracing *tracing_open(const struct tracing_request *request, GError **error);
void tracing_free(struct tracing *tracing);
DEFINE_CLEANUP(tracing)

/*
 * Feeds the sinks until every task has ended, a signal asks to stop, or `out`, where they
 * write, has failed. It buffers `out`. Returns the command's exit status, or 0 if there is no
 * command.
 */
int tracing_run(struct tracing *tracing, struct sink *sinks, FILE *out, GError **error);

enum tracing_supply {
	TRACING_CAUGHT_UP,
	TRACING_BEHIND,
	TRACING_OVER
};

/*
 * In place of tracing_run(), for a caller with a loop of its own and a request with no command:
 * feeds the sinks what has arrived, for about `ns` at most.
 */
enum tracing_supply tracing_feed(struct tracing *tracing, struct sink *sinks, uint64_t ns);
/* The events that the kernel's buffer has had no room for. */
uint64_t tracing_dropped(const struct tracing *tracing);

#endif
