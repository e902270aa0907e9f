// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/map.h"
#include "cmd/output.h"
#include "cmd/trace_output.h"
#include "source/invoker.h"
#include "source/playback.h"

static error_t option_parse(int key, char *text G_GNUC_UNUSED, struct argp_state *state)
{
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = state->input;
	return 0;
}

static const struct argp parser = {
	.parser = option_parse,
	.args_doc = "FILE",
	.doc = "Show what vmview trace --record kept, on any machine, without root or the "
	       "programs; or the map that vmview save kept.\v"
	       "Examples:\n"
	       "  vmview report make.trace                  every event, then the summary\n"
	       "  vmview report --by function make.trace    the code that faulted most",
	.children = (const struct argp_child[]){ { .argp = &trace_output_argp }, { 0 } },
};

static bool is_same_file(FILE *in, const char *path)
{
	struct stat a, b;

	return path && !fstat(fileno(in), &a) && !stat(path, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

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

static int run(int argc, char **argv)
{
	struct trace_output output = { 0 };
	const struct options options = options_parse(&parser, &output, argc, argv);
	const char *path = options.args[0];
	g_autoptr(GError) error = NULL;
	FILE *in;
	int fd;

	if (!path)
		command_misuse("which file? See --help");
	options_expect_end(options.args + 1);
	options_expect_end(options.command);
	fd = invoker_open(path, O_RDONLY, &error);
	in = fd < 0 ? NULL : fdopen(fd, "r");
	if (!in)
		return command_status(error);
	if (is_same_file(in, output.path))
		command_misuse("-o would overwrite %s itself", path);
	if (playback_open(in, path, &error))
		recording_report(in, path, &output, &options, &error);
	fclose(in);
	if (error && error->code == ENOEXEC && !output.path && !output.chosen && !output.by)
		return map_report(path, &options);
	return command_status(error);
}

const struct command report_command = { "report", "A recording or snapshot, anywhere, without root",
					run };
