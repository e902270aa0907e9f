// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "cmd/lab_session.h"
#include "source/lab_files.h"

struct request {
	bool list;
	const char *copy_to;
};

static error_t parse_lab(int key, char *text, struct argp_state *state)
{
	struct request *request = state->input;

	if (key == 'l')
		request->list = true;
	else if (key == 'c')
		request->copy_to = text;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp lab_argp = {
	.options =
		(const struct argp_option[]){
			{ "list", 'l', .doc = "Name the labs, in the order of a course" },
			{ "copy", 'c', "DIRECTORY",
			  .doc = "Copy the lab's source there, to change it" },
			{ 0 },
		},
	.parser = parse_lab,
	.args_doc = "[NAME | ./DIRECTORY]",
	.doc = "Run a small program, show what vmview sees, and check the textbook against it. "
	       "The status is 1 if a prediction does not hold, and 77 if the lab cannot run here.\v"
	       "Examples:\n"
	       "  vmview lab --list\n"
	       "  vmview lab frames                pauses between steps on a terminal\n"
	       "  sudo vmview lab cow | less       runs straight through\n"
	       "  vmview lab heap --copy mine      then edit mine/heap.c, and:\n"
	       "  vmview lab ./mine                build the copy and run the lab on it",
};

static int list_labs(const struct lab_view *view)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(GPtrArray) lessons = lab_files_list(&error);

	if (lessons)
		lab_view_list(view, lessons);
	return command_status(error);
}

static int copy_lab(const struct lab_view *view, const struct lesson *lesson, const char *directory)
{
	g_autofree char *path =
		g_strconcat(lab_files_is_path(directory) ? "" : "./", directory, NULL);
	g_autoptr(GError) error = NULL;

	if (lab_files_copy(lesson, directory, &error))
		lab_view_copied(view, lesson, path);
	return command_status(error);
}

static int lab_run(int argc, char **argv)
{
	struct request request = { 0 };
	const struct options options = options_parse(&lab_argp, &request, argc, argv);
	const char *name = options.args[0];
	AUTO(term) term = options_term(&options, stdout);
	AUTO(json) json = options.json ? json_new(stdout) : NULL;
	struct lab_view view = { .term = term, .json = json };
	g_autoptr(GError) error = NULL;
	AUTO(lesson) lesson = NULL;

	options_expect_end(options.args + (name && !request.list));
	options_expect_end(options.command);
	if (!name && request.copy_to)
		command_misuse("which lab? For example: vmview lab heap --copy mine");
	if (!name)
		return list_labs(&view);
	lesson = lab_files_open(name, &error);
	if (!lab_files_is_path(name) && g_error_matches(error, VMVIEW_ERROR, ENOENT))
		command_misuse("no lab is called '%s'; see --list, or for a directory write ./%s",
			       name, name);
	if (!lesson)
		return command_status(error);
	if (request.copy_to)
		return copy_lab(&view, lesson, request.copy_to);
	return lab_session_run(lesson, lab_files_is_path(name), &options, &view);
}

const struct command lab_command = { "lab", "Does the textbook hold? Guided demonstrations",
				     lab_run };
