// SPDX-License-Identifier: GPL-2.0
#include "cmd/command.h"

#include <errno.h>

enum {
	OPTION_JSON = 0x100,
	OPTION_ASCII,
	OPTION_BRIEF,
	OPTION_COLOR,
	OPTION_SOURCE,
	OPTION_USAGE
};

struct parse {
	struct options options;
	void *input;
};

G_GNUC_PRINTF(1, 0) static void command_vwarn(const char *format, va_list args)
{
	AUTO(term) term = term_new(stderr, COLOR_NEVER, false, false);
	g_autofree char *message = g_strdup_vprintf(format, args);

	fflush(stdout);
	term_line(term, "vmview: %s", message);
}

void command_warn(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	command_vwarn(format, args);
	va_end(args);
}

void command_misuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	command_vwarn(format, args);
	va_end(args);
	exit(EXIT_MISUSE);
}

int command_status(const GError *error)
{
	if (!error)
		return EXIT_SUCCESS;
	command_warn("%s", error->message);
	return EXIT_FAILURE;
}

unsigned int options_choice(const char *option, const char *text, const char *const *choices)
{
	for (unsigned int i = 0; choices[i]; i++)
		if (!g_ascii_strcasecmp(text, choices[i]))
			return i;
	command_misuse("%s takes one of %s; not '%s'", option, g_strjoinv(", ", (char **)choices),
		       text);
}

static error_t parse_common(int key, char *text, struct argp_state *state)
{
	static const char *const colors[] = { "auto", "always", "never", NULL };
	static const char *const sources[] = { "auto", "module", "procfs", NULL };
	struct parse *parse = state->input;
	struct options *options = &parse->options;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = parse->input;
		break;
	case OPTION_JSON:
		options->json = true;
		break;
	case OPTION_ASCII:
		options->ascii = true;
		break;
	case OPTION_BRIEF:
		options->brief = true;
		break;
	case OPTION_COLOR:
		options->color = text ? options_choice("--color", text, colors) : COLOR_ALWAYS;
		break;
	case OPTION_SOURCE:
		options->source = options_choice("--source", text, sources);
		break;
	case OPTION_USAGE:
		argp_state_help(state, stdout, ARGP_HELP_USAGE | ARGP_HELP_EXIT_OK);
		break;
	case 'h':
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

/* Drops argp's remark on the arguments of short options. */
static char *filter_help(int key, const char *text, void *input G_GNUC_UNUSED)
{
	return key == ARGP_KEY_HELP_DUP_ARGS_NOTE ? NULL : (char *)text;
}

struct options options_parse_with(const struct argp *own, void *input, int argc, char **argv,
				  unsigned int flags)
{
	static const struct argp_option common[] = {
		{ .doc = "Options of every command:", .group = -1 },
		{ "json", OPTION_JSON, .doc = "Write JSON" },
		{ "ascii", OPTION_ASCII, .doc = "Draw with plain ASCII" },
		{ "brief", OPTION_BRIEF, .doc = "Leave out legends and remarks" },
		{ "color", OPTION_COLOR, "WHEN", OPTION_ARG_OPTIONAL,
		  .doc = "always, never, or auto: on a terminal, unless NO_COLOR is set" },
		{ "source", OPTION_SOURCE, "FROM",
		  .doc = "module, procfs, or auto: the module when it can be used" },
		{ "help", 'h', .doc = "Show this help" },
		{ "usage", OPTION_USAGE, .doc = "Show the options on one line" },
		{ 0 },
	};
	const struct argp_child children[] = { { .argp = own }, { 0 } };
	const struct argp argp = { common, parse_common, .children = children,
				   .help_filter = filter_help };
	struct parse parse = { .input = input };
	int count = 1, first;

	while (count < argc && !g_str_equal(argv[count], "--"))
		count++;
	if (count < argc) {
		if (count + 1 == argc)
			command_misuse("no command follows '--'");
		parse.options.command = argv + count + 1;
		argv[count] = NULL;
	}
	argp_err_exit_status = EXIT_MISUSE;
	argp_parse(&argp, count, argv, flags | ARGP_NO_HELP, &first, &parse);
	parse.options.args = argv + first;
	return parse.options;
}

struct options options_parse(const struct argp *own, void *input, int argc, char **argv)
{
	return options_parse_with(own, input, argc, argv, 0);
}

error_t options_parse_all(int key, char *text G_GNUC_UNUSED, struct argp_state *state)
{
	if (key != 'a')
		return ARGP_ERR_UNKNOWN;
	*(bool *)state->input = true;
	return 0;
}

error_t options_parse_output(int key, char *text, struct argp_state *state)
{
	if (key != 'o')
		return ARGP_ERR_UNKNOWN;
	*(const char **)state->input = text;
	return 0;
}

struct term *options_term(const struct options *options, FILE *out)
{
	return term_new(out, options->color, options->ascii, options->brief);
}

/* Pasted and piped arguments often end in a space or a carriage return. */
static bool parse_number(const char *text, unsigned int base, uint64_t most, uint64_t *number)
{
	g_autofree char *copy = g_strstrip(g_strdup(text));
	const bool prefixed = base == 16 && !g_ascii_strncasecmp(copy, "0x", 2);

	return g_ascii_string_to_unsigned(copy + (prefixed ? 2 : 0), base, 0, most, number, NULL);
}

pid_t options_pid(const char *text)
{
	uint64_t pid;

	if (!text)
		command_misuse("which process? Give its pid, or see --help");
	if (g_ascii_isalpha(*text))
		command_misuse("'%s' is not a pid; pgrep finds one by name", text);
	if (!parse_number(text, 10, INT_MAX, &pid) || !pid)
		command_misuse("'%s' is not a pid; see --help", text);
	return (pid_t)pid;
}

uint64_t options_count(const char *option, const char *text)
{
	uint64_t count;

	if (!parse_number(text, 10, INT64_MAX, &count) || !count)
		command_misuse("%s takes a whole number above 0, not '%s'", option, text);
	return count;
}

void options_expect_end(char *const *args)
{
	if (args && *args)
		command_misuse("unexpected argument '%s'; see --help", *args);
}

bool parse_address(const char *text, uint64_t *address)
{
	return parse_number(text, 16, UINT64_MAX, address);
}

bool parse_range(const char *text, struct range *range)
{
	g_auto(GStrv) ends = g_strsplit(text, "-", 2);

	if (g_strv_length(ends) != 2 || !parse_address(ends[0], &range->start) ||
	    !parse_address(ends[1], &range->end))
		return false;
	if (range->start >= range->end)
		command_misuse("the range '%s' is empty: its end must lie above its start", text);
	range->start = page_down(range->start);
	range->end = page_up(MIN(range->end, page_down(UINT64_MAX)));
	return true;
}
