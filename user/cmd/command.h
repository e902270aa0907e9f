/* SPDX-License-Identifier: GPL-2.0 */
/* What all commands share: their common options, and how they end. */
#ifndef CMD_COMMAND_H
#define CMD_COMMAND_H

#include <argp.h>

#include "source/target.h"
#include "view/term.h"

#define VMVIEW_VERSION "0.1.0"
#define EXIT_MISUSE 2

struct command {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv); /* returns the exit status */
};

struct options {
	bool json, ascii, brief;
	enum color_when color;
	enum source_choice source;
	char **args; /* what is neither an option nor after "--"; NULL-terminated */
	char **command; /* what follows "--", or NULL */
};

/*
 * Parses the common options and the command's own, whose parser gets `input`.
 * The text after \v in own->doc should give examples. Exits on misuse.
 */
struct options options_parse(const struct argp *own, void *input, int argc, char **argv);
/*
 * The same, with argp's flags. ARGP_IN_ORDER ends the options at the first other word, so that in
 * "trace ls -l" the missing "--" is the complaint, and not the -l.
 */
struct options options_parse_with(const struct argp *own, void *input, int argc, char **argv,
				  unsigned int flags);
/* The parser for a command whose one option is --all, with the key 'a'. Its input is a bool. */
error_t options_parse_all(int key, char *text, struct argp_state *state);
/* The same for -o. Its input is a const char *. */
error_t options_parse_output(int key, char *text, struct argp_state *state);
struct term *options_term(const struct options *options, FILE *out);

/* These exit on misuse. */
pid_t options_pid(const char *text);
uint64_t options_count(const char *option, const char *text);
/* The index of the text among the choices, which end with NULL. */
unsigned int options_choice(const char *option, const char *text, const char *const *choices);
void options_expect_end(char *const *args);

/* Hexadecimal, with or without 0x, in either case. */
bool parse_address(const char *text, uint64_t *address);
/* START-END, widened to whole pages; exits if it is that, but backwards. */
bool parse_range(const char *text, struct range *range);

/* One line on stderr. */
void command_warn(const char *format, ...) G_GNUC_PRINTF(1, 2);
G_GNUC_NORETURN void command_misuse(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Prints the error, if there is one, and returns the exit status. */
int command_status(const GError *error);

#endif
