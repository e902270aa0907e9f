/* SPDX-License-Identifier: GPL-2.0 */
/* vmview cow -- COMMAND, and vmview cow --watch PID... */
#ifndef CMD_COW_LIVE_H
#define CMD_COW_LIVE_H

#include "cmd/command.h"

struct cow_live_request {
	const char *output; /* NULL for standard output */
	bool summary_only;
	bool all; /* the whole ranking, not only its top */
};

/* Follows the options' command, or else the pids among their arguments. Returns the exit status. */
int cow_live_run(const struct options *options, const struct cow_live_request *request);

#endif
