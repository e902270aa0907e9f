// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/autopsy.h"
#include "cmd/pursuit.h"
#include "cmd/output.h"
#include "model/ending.h"
#include "model/syscall.h"
#include "source/launch.h"
#include "source/process.h"
#include "source/threads.h"
#include "view/why.h"

struct inquiry {
	struct options options;
	FILE *out;
	struct tracee *tracee;
	struct stop handled; /* the last fault that went to a handler */
};

static const struct argp_option why_options[] = {
	{ "output", 'o', "FILE", .doc = "Write the report to this file" },
	{ 0 },
};

static const struct argp why_argp = {
	why_options,
	options_parse_output,
	"-- COMMAND...",
	.doc = "Run a command and, if it crashes, say why in one sentence, with the evidence.\v"
	       "It needs no root, and exits as the command did: with its status, or 128 plus the "
	       "signal.\n\n"
	       "Examples:\n"
	       "  vmview why -- ./a.out input.txt\n"
	       "  vmview why --json -o crash.json -- ./server --port 8080",
};

static bool is_crash_signal(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGILL || number == SIGFPE ||
	       number == SIGABRT || number == SIGTRAP || number == SIGSYS;
}

static bool has_default_action(const struct stop *stop)
{
	static const char *const masks[] = { "\nSigIgn:", "\nSigCgt:" };
	g_autofree char *path = g_strdup_printf("/proc/%d/status", stop->tid);
	g_autofree char *status = proc_read(AT_FDCWD, path, NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(masks); i++) {
		const char *mask = status ? strstr(status, masks[i]) : NULL;

		if (!mask ||
		    strtoull(mask + strlen(masks[i]), NULL, 16) >> (stop->signal.si_signo - 1) & 1)
			return false;
	}
	return true;
}

/* Runs until the program ends, or a signal is about to kill it. */
static bool crash_await(struct inquiry *inquiry)
{
	for (const struct stop *stop; (stop = tracee_run(inquiry->tracee))->cause != STOP_ENDED;) {
		if (stop->cause == STOP_EXEC)
			inquiry->handled.tid = 0;
		if (stop->cause != STOP_SIGNAL || !is_crash_signal(stop->signal.si_signo))
			continue;
		if (has_default_action(stop))
			return true;
		if (signal_is_fault(&stop->signal))
			inquiry->handled = *stop;
	}
	return false;
}

static void crash_report(const struct inquiry *inquiry, GError **error)
{
	const struct stop *fatal = &inquiry->tracee->stop;
	AUTO(scene) scene = scene_open(fatal->tid, error);
	g_autoptr(GPtrArray) threads =
		scene ? threads_capture(scene->target, scene->space, fatal->tid, error) : NULL;
	AUTO(crash) crash = NULL;

	if (!threads) {
		g_prefix_error(error, "it crashed with %s, but cannot be examined: ",
			       signal_name(fatal->signal.si_signo));
		return;
	}
	crash = autopsy_perform(scene, g_ptr_array_index(threads, 0), fatal, &inquiry->handled);
	if (inquiry->options.json) {
		AUTO(json) json = json_new(inquiry->out);

		why_json(json, inquiry->tracee->pid, crash, W_EXITCODE(0, crash->fatal_signal));
	} else {
		AUTO(term) term = options_term(&inquiry->options, inquiry->out);

		why_show(term, crash);
	}
	fflush(inquiry->out);
}

static void survival_report(const struct inquiry *inquiry)
{
	const int status = inquiry->tracee->stop.status, code = launch_exit_code(status);
	g_autofree char *ending = ending_describe(status);
	g_autoptr(GString) hint = g_string_new(NULL);

	if (inquiry->options.json) {
		AUTO(json) json = json_new(inquiry->out);

		why_json(json, inquiry->tracee->pid, NULL, status);
		return;
	}
	if (code && inquiry->handled.tid)
		g_string_printf(hint, ", after its own handler caught a %s",
				signal_name(inquiry->handled.signal.si_signo));
	else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL)
		g_string_assign(hint, ", as by kill -9 or for want of memory (see dmesg)");
	else if (WIFEXITED(status) && is_crash_signal(code - 128))
		g_string_printf(
			hint, ", as a shell does when its child dies of %s; run that child itself",
			signal_name(code - 128));
	command_warn("%s did not crash: it %s%s", *inquiry->options.command, ending, hint->str);
}

static int inquire(struct inquiry *inquiry, bool shares_stdout, GError **error)
{
	AUTO(tracee)
	tracee = tracee_start(inquiry->options.command, inquiry->options.json && shares_stdout,
			      error);

	if (!tracee)
		return EXIT_FAILURE;
	inquiry->tracee = tracee;
	/* The terminal sends these to the command too, and they are its to answer. */
	signal(SIGINT, SIG_IGN);
	signal(SIGQUIT, SIG_IGN);
	if (crash_await(inquiry)) {
		tracee_hold(tracee);
		crash_report(inquiry, error);
		/* It dies as it would have, core dump and all. */
		tracee_finish(tracee);
	} else {
		survival_report(inquiry);
	}
	return launch_exit_code(tracee->stop.status);
}

static int why_run(int argc, char **argv)
{
	const char *path = NULL;
	struct inquiry inquiry = { .options = options_parse_with(&why_argp, (void *)&path, argc,
								 argv, ARGP_IN_ORDER) };
	g_autoptr(GError) error = NULL;
	int status;

	pursuit_expect_command(&inquiry.options, "why");
	inquiry.out = output_open(path, STDOUT_FILENO, &error);
	if (!inquiry.out)
		return command_status(error);
	status = inquire(&inquiry, !path, &error);
	output_close(inquiry.out, path, &error);
	return command_status(error) ?: status;
}

const struct command why_command = { "why", "Why did it crash?", why_run };
