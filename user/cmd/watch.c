// SPDX-License-Identifier: GPL-2.0
#include "cmd/watch_screen.h"

#define PRINTING_TICKS (1000 / WATCH_TICK_MS)
#define END_OF_INPUT "\004"

enum {
	OPTION_POLL = 0x400,
	OPTION_HOLD,
	OPTION_LIGHTS
};

struct request {
	struct watcher_request watcher;
	enum lighting lighting;
	uint64_t count; /* 0 for no limit */
};

static error_t option_parse(int key, char *text, struct argp_state *state)
{
	static const char *const lightings[] = { "recent", "all", "off", NULL };
	struct request *request = state->input;

	switch (key) {
	case OPTION_POLL:
		request->watcher.polls = true;
		break;
	case OPTION_HOLD:
		request->watcher.holds = true;
		break;
	case OPTION_LIGHTS:
		request->lighting = options_choice("--lights", text, lightings);
		break;
	case 'n':
		request->count = options_count("--count", text);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option option_list[] = {
	{ "hold", OPTION_HOLD,
	  .doc = "Start with the command held, for s to step and space to run" },
	{ "lights", OPTION_LIGHTS, "WHICH", .doc = "Light recent faults, all of them, or off" },
	{ "poll", OPTION_POLL, .doc = "Do without the probes, which slow the process a little" },
	{ "count", 'n', "N", .doc = "Print N pictures at most, rather than take the screen" },
	{ 0 },
};

static const struct argp watch_argp = {
	option_list,
	option_parse,
	"TARGET",
	.doc = "Show an address space live and full-screen: pages light up as they fault, by cause. "
	       "Causes need root; without it, watch polls. Press ? for the keys.\v"
	       "Off a terminal, and with --json, it prints a picture for each second in which "
	       "something happened, until the processes end.\n\n"
	       "Examples:\n"
	       "  sudo vmview watch 1234\n"
	       "  sudo vmview watch --hold -- ls      s steps through its loading\n"
	       "  sudo vmview watch -- python3        i types a line to it\n"
	       "  vmview watch --json 1234 | jq .rss",
};

/* Returns whether anything had happened. */
static bool pictures_print(const struct watch *watch, const struct options *options,
			   enum lighting lighting, uint32_t since)
{
	const uint32_t lit_since = (uint32_t[]){ since, 0, UINT32_MAX }[lighting];
	AUTO(term) term = options_term(options, stdout);
	AUTO(json) json = json_new(stdout);
	bool printed = false;

	for (unsigned int i = 0; i < watch->family->len; i++) {
		const struct watched *watched = g_ptr_array_index(watch->family, i);

		if (!watched->space || watched->changed_at <= since)
			continue;
		if (options->json)
			watch_json(json, watch, watched, lit_since);
		else
			watch_show(term, watch, watched, lit_since);
		printed = true;
	}
	return printed;
}

static void print_until_over(struct watcher *watcher, const struct subject *subject,
			     const struct request *request)
{
	const struct watch *watch = watcher_watch(watcher);
	uint64_t left = subject->snapshot ? 1 : request->count ?: UINT64_MAX;
	uint32_t since = 0;

	for (;;) {
		bool over;

		watcher_update(watcher);
		over = watcher_is_over(watcher);
		if ((over || !since || watch->now >= since + PRINTING_TICKS) &&
		    pictures_print(watch, &subject->options, request->lighting, since)) {
			since = watch->now;
			left--;
		}
		if (fflush(stdout) || ferror(stdout) || over || !left)
			return;
		watcher_wait(watcher, -1);
	}
}

/* What the command wrote would have been on the terminal, and still should be. */
static void transcript_print(struct transcript *transcript, const struct options *options)
{
	g_auto(GStrv) lines = transcript_lines(transcript, TRANSCRIPT_BYTES);
	AUTO(term) term = options_term(options, stdout);

	for (char **line = lines; *line; line++)
		term_line(term, "%s", *line);
	if (transcript_size(transcript) > TRANSCRIPT_BYTES)
		command_warn("that is the last %s of the command's %s of output",
			     format_size(TRANSCRIPT_BYTES).text,
			     format_size(transcript_size(transcript)).text);
}

static int watch_printing(struct subject *subject, struct request *request, GError **error)
{
	AUTO(watcher) watcher = NULL;

	if (request->watcher.holds)
		command_misuse("--hold needs the full screen: only a key can let the command go");
	request->watcher.sees_all = true;
	if (!subject_open(subject, error) ||
	    !(watcher = watcher_new(subject, &request->watcher, error)))
		return EXIT_FAILURE;
	print_until_over(watcher, subject, request);
	return watcher_end(watcher);
}

static int watch_on_screen(struct subject *subject, struct request *request, GError **error)
{
	AUTO(transcript) transcript = NULL;
	AUTO(watcher) watcher = NULL;
	int signal = 0, status = EXIT_FAILURE;

	if (subject->options.command) {
		transcript = transcript_new(error);
		if (!transcript)
			return EXIT_FAILURE;
		subject->terminal = transcript_terminal(transcript);
	}
	watch_screen_signals(&request->watcher.signals);
	if (subject_open(subject, error) &&
	    (watcher = watcher_new(subject, &request->watcher, error))) {
		signal = watch_screen_run(watcher, &subject->options, transcript, request->lighting,
					  error);
		subject->destination.finish &= !signal;
		if (subject->destination.finish)
			transcript_type(transcript, END_OF_INPUT);
		status = watcher_end(watcher);
	}
	if (transcript)
		transcript_print(transcript, &subject->options);
	if (signal) {
		fflush(stdout);
		watcher_succumb(signal);
	}
	return status;
}

static int watch_run(int argc, char **argv)
{
	struct request request = { 0 };
	AUTO(subject) subject = subject_parse_running(&watch_argp, &request, argc, argv);
	const struct options *options = &subject->options;
	g_autoptr(GError) error = NULL;
	int status = EXIT_FAILURE;

	options_expect_end(options->args);
	if (request.watcher.holds && !options->command)
		command_misuse("--hold goes with -- COMMAND: watch never stops a running process");
	subject->accepts_snapshot = true;
	sigemptyset(&request.watcher.signals);
	if (!options->json && !request.count && screen_find(&error))
		status = watch_on_screen(subject, &request, &error);
	else if (!error)
		status = watch_printing(subject, &request, &error);
	return error ? command_status(error) : status;
}

const struct command watch_command = { "watch", "Pages lighting up as they fault, full-screen",
				       watch_run };
