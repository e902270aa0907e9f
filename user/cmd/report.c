// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "cmd/export.h"
#include "cmd/map.h"
#include "cmd/output.h"
#include "cmd/trace_output.h"
#include "source/invoker.h"
#include "source/playback.h"
#include "source/snapshot.h"

enum {
	OPTION_EXPORT = 0x300 /* plus enum export_format */
};

struct request {
	struct trace_output output;
	enum export_format format;
	const char *export; /* where to, or NULL */
};

static error_t option_parse(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	switch (key) {
	case OPTION_EXPORT + EXPORT_HTML:
	case OPTION_EXPORT + EXPORT_FOLDED:
		if (request->export)
			command_misuse("give one --html or --folded at a time");
		request->format = (enum export_format)(key - OPTION_EXPORT);
		request->export = text;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option option_list[] = {
	{ "html", OPTION_EXPORT + EXPORT_HTML, "OUT",
	  .doc = "Write one self-contained web page; - is standard output" },
	{ "folded", OPTION_EXPORT + EXPORT_FOLDED, "OUT",
	  .doc = "Write folded stacks, for flamegraph.pl or speedscope" },
	{ 0 },
};

static const struct argp parser = {
	option_list,
	option_parse,
	"FILE",
	.doc = "Show what vmview trace --record kept, on any machine, without root or the "
	       "programs; or the map that vmview save kept.\v"
	       "Examples:\n"
	       "  vmview report make.trace                  every event, then the summary\n"
	       "  vmview report --by function make.trace    the code that faulted most\n"
	       "  vmview report make.trace --html make.html a page to send to a colleague\n"
	       "  vmview report make.trace --folded - | flamegraph.pl >make.svg",
};

static void recording_report(FILE *in, const char *path, const struct trace_output *output,
			     const struct options *options, GError **error)
{
	FILE *out = output_open(output->path, STDOUT_FILENO, error);
	struct sink *sink;

	if (!out)
		return;
	sink = trace_output_sink(output, options, out);
	playback_run(in, path, sink, error);
	sink_free(sink);
	output_close(out, output->path, error);
}

static int snapshot_report(const char *path, const struct request *request,
			   const struct options *options)
{
	g_autoptr(GError) error = NULL;

	if (!request->export)
		return map_report(path, options);
	export_write(NULL, path, request->format, request->export, options, &error);
	return command_status(error);
}

static int run(int argc, char **argv)
{
	struct request request = { 0 };
	const struct trace_output *output = &request.output;
	const struct options options =
		trace_output_parse(&request.output, &parser, &request, argc, argv, 0);
	const bool shaped = output->path || output->chosen || output->by;
	const char *path = options.args[0];
	g_autoptr(GError) error = NULL;
	FILE *in;
	int fd;

	if (!path)
		command_misuse("which file? See --help");
	options_expect_end(options.args + 1);
	options_expect_end(options.command);
	if (request.export && (shaped || output->summary_only || options.json))
		command_misuse("--html and --folded write the whole report: "
			       "leave out -o, -e, --by, --summary and --json");
	fd = invoker_open(path, O_RDONLY, &error);
	in = fd < 0 ? NULL : fdopen(fd, "r");
	if (!in)
		return command_status(error);
	if (output_would_overwrite(request.export ?: output->path, in))
		command_misuse("the output would overwrite %s itself", path);
	if (!playback_open(in, path, &error)) {
		const bool neither = error->code == ENOEXEC && snapshot_is_ruled_out(fd);

		fclose(in);
		if (neither) {
			command_warn(
				"%s is neither a recording (trace --record) nor a snapshot (save)",
				path);
			return EXIT_FAILURE;
		}
		return error->code == ENOEXEC && !shaped ?
			       snapshot_report(path, &request, &options) :
			       command_status(error);
	}
	if (request.export)
		export_write(in, path, request.format, request.export, &options, &error);
	else
		recording_report(in, path, output, &options, &error);
	fclose(in);
	return command_status(error);
}

const struct command report_command = { "report", "A recording or snapshot, anywhere, without root",
					run };
