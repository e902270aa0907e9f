// SPDX-License-Identifier: GPL-2.0
#include "cmd/trace_output.h"

enum {
	OPTION_BY = 0x200,
	OPTION_SUMMARY
};

struct parse {
	struct trace_output *output;
	void *input;
};

static unsigned int kinds_parse(const char *list)
{
	static const char *const kinds[] = { "fault", "syscall", "map",	 "phase", "exec",
					     "fork",  "exit",	 "bind", NULL };
	static const enum event_type types[] = { EVENT_FAULT, EVENT_SYSCALL, EVENT_MAP,
						 EVENT_PHASE, EVENT_EXEC,    EVENT_FORK,
						 EVENT_EXIT,  EVENT_BIND };
	g_auto(GStrv) words = g_strsplit(*list ? list : ",", ",", -1);
	unsigned int chosen = 0;

	for (char **word = words; *word; word++) {
		const size_t length = strlen(g_strstrip(*word));

		if (length && g_ascii_tolower((*word)[length - 1]) == 's')
			(*word)[length - 1] = '\0';
		chosen |= SHOW(types[options_choice("--events", *word, kinds)]);
	}
	return chosen;
}

static error_t option_parse(int key, char *text, struct argp_state *state)
{
	const struct parse *parse = state->input;
	struct trace_output *output = parse->output;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = parse->input;
		break;
	case 'o':
		output->path = text;
		break;
	case 'e':
		output->chosen |= kinds_parse(text);
		break;
	case OPTION_BY:
		output->by = 1 + options_choice("--by", text, tally_by_names + 1);
		break;
	case OPTION_SUMMARY:
		output->summary_only = true;
		break;
	default:
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp_option option_list[] = {
	{ "output", 'o', "FILE", .doc = "Write to this file" },
	{ "events", 'e', "KINDS",
	  .doc = "Show only these, of fault, syscall, map, bind, phase, exec, fork and exit" },
	{ "summary", OPTION_SUMMARY, .doc = "Show the summary alone" },
	{ "by", OPTION_BY, "KEY",
	  .doc = "Show a ranking instead: by cause, section, object, function, phase or syscall" },
	{ 0 },
};

struct options trace_output_parse(struct trace_output *output, const struct argp *own, void *input,
				  int argc, char **argv, unsigned int flags)
{
	const struct argp_child children[] = { { .argp = own }, { 0 } };
	const struct argp argp = { option_list, option_parse, .children = children };

	return options_parse_with(&argp, &(struct parse){ output, input }, argc, argv, flags);
}

struct trace_style trace_output_style(const struct trace_output *output)
{
	const unsigned int usual = output->by ? 0 : SHOW_ALL;

	return (struct trace_style){ output->summary_only ? 0 :
				     output->chosen	  ?:
							    usual,
				     output->by };
}

struct sink *trace_output_sink(const struct trace_output *output, const struct options *options,
			       FILE *out)
{
	const struct trace_style style = trace_output_style(output);

	return options->json ? trace_json_new(out, style) :
			       trace_text_new(options_term(options, out), style);
}
