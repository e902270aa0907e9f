// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "cmd/output.h"
#include "cmd/trace_output.h"
#include "cmd/tracing.h"
#include "view/recorder.h"

#define BUFFER_MIB_MAX 1024

enum {
	OPTION_RECORD = 0x300,
	OPTION_ALL_LINES,
	OPTION_BUFFER
};

struct request {
	struct trace_output output;
	const char *recording;
	GArray *pids;
	bool all_lines;
	uint64_t buffer_mib;
};

static error_t option_parse(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case 'p':
		g_array_append_vals(request->pids, &(pid_t){ options_pid(text) }, 1);
		break;
	case OPTION_RECORD:
		request->recording = text;
		break;
	case OPTION_ALL_LINES:
		request->all_lines = true;
		break;
	case OPTION_BUFFER:
		request->buffer_mib = options_count("--buffer", text);
		if (request->buffer_mib > BUFFER_MIB_MAX)
			command_misuse("--buffer takes up to %d (MiB)", BUFFER_MIB_MAX);
		request->buffer_mib =
			UINT64_C(1) << g_bit_storage(2 * request->buffer_mib - 1) >> 1;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp parser = {
	.options =
		(const struct argp_option[]){
			{ "pid", 'p', "PID", .doc = "Follow a running process; may be repeated" },
			{ "record", OPTION_RECORD, "FILE",
			  .doc = "Keep every event, for vmview report" },
			{ "all-lines", OPTION_ALL_LINES,
			  .doc = "Read the libraries' debug files for source lines too" },
			{ "buffer", OPTION_BUFFER, "MIB",
			  .doc = "The size of the kernel's buffer of events (" G_STRINGIFY(
				  TRACING_BUFFER_MIB) ")" },
			{ 0 },
		},
	.parser = option_parse,
	.args_doc = "-- COMMAND...\n-p PID",
	.doc = "Show each page fault with its cause, each system call and each step of execve, as "
	       "they happen. Needs root. Writes to standard error, and exits as the command does.\v"
	       "Examples:\n"
	       "  sudo vmview trace -- /bin/true            a program loading, step by step\n"
	       "  sudo vmview trace --by section -- python3 -c pass\n"
	       "  sudo vmview trace -e fault -p 1234        faults alone, until Ctrl-C\n"
	       "  sudo vmview trace --summary --record make.trace -- make",
};

static enum site_lines lines_wanted(const struct request *request)
{
	if (!request->recording && !trace_output_style(&request->output).shown)
		return LINES_NONE;
	return request->all_lines ? LINES_ALL : LINES_NEAR;
}

static int trace_into(struct tracing *tracing, const struct request *request,
		      const struct options *options, FILE *out, GError **error)
{
	AUTO(sink) sinks = trace_output_sink(&request->output, options, out);
	FILE *recording = NULL;
	int status;

	if (output_would_overwrite(request->recording, out))
		command_misuse("the trace and --record need a file each");
	if (request->recording) {
		recording = output_open(request->recording, -1, error);
		if (!recording)
			return EXIT_FAILURE;
		sinks->next = recorder_new(recording);
	}
	status = tracing_run(tracing, sinks, out, error);
	if (recording)
		output_close(recording, request->recording, error);
	return status;
}

static int trace(const struct request *request, const struct options *options, GError **error)
{
	const struct tracing_request wanted = {
		.command = options->command,
		.pids = (const pid_t *)request->pids->data,
		.pid_count = request->pids->len,
		.source = options->source,
		.lines = lines_wanted(request),
		.buffer_mib = request->buffer_mib,
	};
	AUTO(tracing) tracing = tracing_open(&wanted, error);
	FILE *out = tracing ? output_open(request->output.path, STDERR_FILENO, error) : NULL;
	int status;

	if (!out)
		return EXIT_FAILURE;
	status = trace_into(tracing, request, options, out, error);
	output_close(out, request->output.path, error);
	return status;
}

static int run(int argc, char **argv)
{
	g_autoptr(GArray) pids = g_array_new(false, false, sizeof(pid_t));
	struct request request = { .pids = pids };
	const struct options options =
		trace_output_parse(&request.output, &parser, &request, argc, argv, ARGP_IN_ORDER);
	g_autoptr(GError) error = NULL;
	int status;

	if (*options.args)
		command_misuse(
			"to trace a command, put -- before it; for a process, -p. See --help");
	if (!options.command == !pids->len)
		command_misuse("give either -- COMMAND or -p PID; see --help");
	if (request.recording && !g_strcmp0(request.recording, request.output.path))
		command_misuse("-o and --record need a file each");
	status = trace(&request, &options, &error);
	return error ? command_status(error) : status;
}

const struct command trace_command = { "trace", "Faults, execve and system calls, live", run };
