// SPDX-License-Identifier: GPL-2.0
#include "cmd/cow_live.h"

#include <unistd.h>

#include "cmd/output.h"
#include "cmd/tracing.h"
#include "view/cow_live.h"

static GArray *pids_parse(const struct options *options)
{
	GArray *pids = g_array_new(false, false, sizeof(pid_t));
	char **arg = options->args;

	if (options->command) {
		options_expect_end(arg);
		return pids;
	}
	do
		g_array_append_vals(pids, &(pid_t){ options_pid(*arg) }, 1);
	while (*++arg);
	return pids;
}

int cow_live_run(const struct options *options, const struct cow_live_request *request)
{
	g_autoptr(GArray) pids = pids_parse(options);
	const struct tracing_request wanted = { .command = options->command,
						.pids = (const pid_t *)pids->data,
						.pid_count = pids->len,
						.source = options->source,
						.lines = LINES_NEAR };
	g_autoptr(GError) error = NULL;
	AUTO(tracing) tracing = tracing_open(&wanted, &error);
	FILE *out = tracing ? output_open(request->output, STDOUT_FILENO, &error) : NULL;
	struct sink *sink;
	int status;

	if (!out)
		return command_status(error);
	sink = options->json ? cow_live_json_new(out, request->summary_only) :
			       cow_live_text_new(options_term(options, out), request->summary_only,
						 request->all);
	status = tracing_run(tracing, sink, out, &error);
	sink_free(sink);
	output_close(out, request->output, &error);
	return error ? command_status(error) : status;
}
