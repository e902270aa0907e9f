/* SPDX-License-Identifier: GPL-2.0 */
/* The options that say how a trace is shown, live or recorded, and the sinks that they make. */
#ifndef CMD_TRACE_OUTPUT_H
#define CMD_TRACE_OUTPUT_H

#include "cmd/command.h"
#include "view/trace.h"

struct trace_output {
	const char *path; /* of -o */
	unsigned int chosen; /* the types of event asked for */
	enum tally_by by;
	bool summary_only;
};

/* options_parse_with() for a command that has these options besides its own. */
struct options trace_output_parse(struct trace_output *output, const struct argp *own, void *input,
				  int argc, char **argv, unsigned int flags);

struct trace_style trace_output_style(const struct trace_output *output);
struct sink *trace_output_sink(const struct trace_output *output, const struct options *options,
			       FILE *out);

#endif
