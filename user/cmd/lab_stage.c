// SPDX-License-Identifier: GPL-2.0
#include "cmd/lab_stage.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "model/line_filter.h"
#include "source/lab_child.h"
#include "source/process.h"

#define CHECKPOINT "checkpoint in pid "
#define FILTER " | "
#define RECORDING "run.trace"
/* Out of the way of a traced program's own descriptors. */
#define RECORDING_DESCRIPTOR 100

static struct lab_child *program_start(const struct stage *stage, const char *line, bool converses,
				       GError **error)
{
	const struct lab_child_setup setup = { stage->directory, .converses = converses,
					       .fixed_addresses = stage->fixed_addresses };
	g_auto(GStrv) words = NULL;

	if (!g_shell_parse_argv(line, NULL, &words, error))
		return NULL;
	return lab_child_start(words, &setup, error);
}

static void take_fact(struct scope *scope, char *line)
{
	char *equals = strstr(line, " = ");

	if (equals) {
		*equals = '\0';
		scope_set(scope, g_strstrip(line), value_parse(g_strstrip(equals + 3)));
	}
}

/* Returns the process that came to a checkpoint, or 0 at the end of the output. */
static pid_t program_follow(const struct stage *stage, struct lab_child *child, GError **error)
{
	for (;;) {
		g_autofree char *line = lab_child_read(child, error);
		const char *checkpoint = line ? strstr(line, CHECKPOINT) : NULL;

		if (!line)
			return 0;
		lab_view_output(stage->view, line, false);
		if (checkpoint)
			return (pid_t)g_ascii_strtoll(checkpoint + strlen(CHECKPOINT), NULL, 10);
		take_fact(stage->scope, line);
	}
}

static bool program_reach_checkpoint(const struct stage *stage, struct lab_child *child,
				     GError **error)
{
	const pid_t pid = program_follow(stage, child, error);

	if (!pid && !*error)
		fail(error, ESRCH, "the program ended, with status %d, before its next checkpoint",
		     lab_child_wait(child));
	if (pid)
		lab_await_rest(pid);
	return pid;
}

bool stage_build(struct stage *stage, GError **error)
{
	AUTO(lab_child) make = program_start(stage, "make -s", false, error);
	bool silent = true;

	for (char *line; make && (line = lab_child_read(make, error)); g_free(line)) {
		if (silent)
			lab_view_command(stage->view, "make");
		silent = false;
		lab_view_output(stage->view, line, false);
	}
	return !*error && (!lab_child_wait(make) ||
			   fail(error, ENOEXEC, "make failed in %s", stage->directory));
}

bool stage_run(struct stage *stage, const char *line, GError **error)
{
	AUTO(lab_child) child = program_start(stage, line, false, error);

	if (!child)
		return false;
	lab_view_command(stage->view, line);
	while (program_follow(stage, child, error))
		;
	if (*error)
		return false;
	scope_set(stage->scope, "status", value_of_number(lab_child_wait(child)));
	return true;
}

bool stage_start(struct stage *stage, const char *line, GError **error)
{
	struct lab_child *child = program_start(stage, line, true, error);

	if (!child)
		return false;
	g_ptr_array_add(stage->programs, child);
	scope_set(stage->scope, "pid", value_of_number(child->pid));
	lab_view_command(stage->view, line);
	return program_reach_checkpoint(stage, child, error);
}

bool stage_next(struct stage *stage, GError **error)
{
	struct lab_child *child;

	if (!stage->programs->len)
		return fail(error, EINVAL, "no program has been started");
	child = stage->programs->pdata[stage->programs->len - 1];
	lab_child_resume(child);
	lab_view_command(stage->view, NULL);
	return program_reach_checkpoint(stage, child, error);
}

/* The question, with more options. The recording has no name, so nothing is ever left behind. */
static struct lab_child *question_start(const struct stage *stage, const char *options, int errors,
					GError **error)
{
	static const char *const sources[] = { [SOURCE_BEST] = "",
					       [SOURCE_MODULE] = "--source=module",
					       [SOURCE_PROCFS] = "--source=procfs" };
	struct lab_child_setup setup = { stage->directory, .is_vmview = true, .errors = errors,
					 .fixed_addresses = stage->fixed_addresses };
	g_autofree char *line = g_strjoin(" ", "vmview", sources[stage->options->source], options,
					  stage->question, NULL);
	g_auto(GStrv) words = NULL;

	if (!g_shell_parse_argv(line, NULL, &words, error))
		return NULL;
	for (char **word = words; *word; word++) {
		if (g_str_equal(*word, RECORDING)) {
			g_free(*word);
			*word = g_strdup_printf("/proc/self/fd/%d", stage->recording);
			setup.inherits = stage->recording;
		}
	}
	return lab_child_start(words, &setup, error);
}

/* Some commands exit as their program did, and a lab's programs often crash on purpose. */
static bool question_failed(const struct lab_child *child)
{
	const int status = lab_child_wait(child);

	return status == EXIT_FAILURE || status == EXIT_MISUSE;
}

static char *question_json(void *context, GError **error)
{
	const struct stage *stage = context;
	g_autoptr(GString) json = g_string_new(NULL);
	AUTO(lab_child) child = NULL;
	int errors;

	if (!stage->question) {
		fail(error, EINVAL, "a path needs a 'show' or an 'ask' before it");
		return NULL;
	}
	errors = memfd_create("errors", MFD_CLOEXEC);
	child = question_start(stage, "--json", errors, error);
	for (char *line; child && (line = lab_child_read(child, error)); g_free(line))
		g_string_append_printf(json, "%s\n", line);
	if (!*error && question_failed(child)) {
		g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", errors);
		g_autofree char *said = proc_read(AT_FDCWD, path, NULL);

		fail(error, EIO, "'vmview %s' failed: %s", stage->question,
		     said ? g_strdelimit(g_strstrip(said), "\n", ' ') : "");
	}
	close(errors);
	return *error ? NULL : g_string_free(g_steal_pointer(&json), false);
}

void stage_ask(struct stage *stage, const char *line)
{
	const char *filter = strstr(line, FILTER);

	g_free(stage->question);
	stage->question = g_strndup(line, filter ? (size_t)(filter - line) : strlen(line));
	scope_forget_json(stage->scope);
}

bool stage_show(struct stage *stage, const char *line, GError **error)
{
	const struct term *term = stage->view->term;
	const bool color = term->color && !stage->view->json;
	const char *pipe = strstr(line, FILTER);
	AUTO(line_filter) filter = line_filter_new(pipe ? pipe + strlen(FILTER) : NULL, error);
	g_autofree char *command = g_strconcat("vmview ", line, NULL);
	g_autofree char *options =
		g_strconcat(color ? "--color" : "", term->ascii ? " --ascii" : "", NULL);
	AUTO(lab_child) child = NULL;

	if (!filter)
		return false;
	stage_ask(stage, line);
	lab_view_command(stage->view, command);
	child = question_start(stage, options, 0, error);
	for (char *row; child && (row = lab_child_read(child, error)); g_free(row))
		if (line_filter_passes(filter, row) || g_str_has_prefix(row, "vmview: "))
			lab_view_output(stage->view, row, true);
	return !*error &&
	       (!question_failed(child) || fail(error, EIO, "'vmview %s' failed", stage->question));
}

/* Much else would change what the loader, malloc or the compiler does. */
static void environment_pin(unsigned int columns)
{
	static const char *const kept[] = { "PATH",	"HOME",	    "TMPDIR", "LD_LIBRARY_PATH",
					    "SUDO_UID", "SUDO_GID", NULL };
	g_auto(GStrv) names = g_listenv();

	for (char **name = names; *name; name++)
		if (!g_strv_contains(kept, *name))
			g_unsetenv(*name);
	/* The commands write to a pipe, and would not learn the terminal's width. */
	g_setenv("COLUMNS", format_decimal(columns).text, true);
}

struct stage *stage_new(const struct options *options, const char *directory, struct lab_view *view)
{
	const int recording = memfd_create(RECORDING, MFD_CLOEXEC);
	struct stage *stage = g_new(struct stage, 1);

	*stage = (struct stage){
		.options = options,
		.directory = directory,
		.view = view,
		.scope = scope_new(question_json, stage),
		.programs = g_ptr_array_new_with_free_func((GDestroyNotify)lab_child_free),
		.recording = fcntl(recording, F_DUPFD_CLOEXEC, RECORDING_DESCRIPTOR),
	};
	close(recording);
	environment_pin(view->term->width);
	return stage;
}

void stage_free(struct stage *stage)
{
	g_ptr_array_unref(stage->programs);
	scope_free(stage->scope);
	close(stage->recording);
	g_free(stage->question);
	g_free(stage);
}
