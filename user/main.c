// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "cmd/command.h"

extern const struct command map_command, pages_command, addr_command, stack_command, step_command,
	why_command, link_command, heap_command, trace_command, cow_command, top_command,
	watch_command, save_command, diff_command, report_command, lab_command, doctor_command;

static const struct command *const commands[] = {
	&map_command, &pages_command,  &addr_command, &stack_command, &step_command,
	&why_command, &link_command,   &heap_command, &trace_command, &cow_command,
	&top_command, &watch_command,  &save_command, &diff_command,  &report_command,
	&lab_command, &doctor_command,
};

static void print_help(FILE *out)
{
	fputs("Usage: vmview [COMMAND] [OPTION...] TARGET\n"
	      "Show what a Linux process's memory really is.\n"
	      "TARGET is a pid, --at WHERE -- PROGRAM..., or --from SNAPSHOT.\n\n",
	      out);
	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		fprintf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
	fputs("\nExamples:\n"
	      "  vmview $$                    this shell's address space (map is the default)\n"
	      "  vmview pages $$ heap         which of its heap's pages are in RAM\n"
	      "  vmview why -- ./a.out        why it crashes\n"
	      "  sudo vmview trace -- ls      watch ls fault itself in\n\n"
	      "'vmview COMMAND --help' gives each command's options.\n",
	      out);
}

/* The command is the first word that is no option, and is taken out of argv. */
static const struct command *take_command(int *argc, char ***argv)
{
	char **args = *argv;

	for (int word = 1; word < *argc && !g_str_equal(args[word], "--"); word++) {
		for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
			if (g_str_equal(args[word], commands[i]->name)) {
				memmove(args + 1, args, (size_t)word * sizeof(*args));
				(*argc)--;
				(*argv)++;
				return commands[i];
			}
		}
		if (word == 1 && g_ascii_isalpha(*args[1]) && access(args[1], F_OK))
			command_misuse(
				"'%s' is neither a command (see --help) nor a pid (see pgrep)",
				args[1]);
		if (g_str_equal(args[word], "--at") || g_str_equal(args[word], "--from"))
			word++;
	}
	return &map_command;
}

static int run(int argc, char **argv)
{
	g_autofree char *name = NULL;
	const struct command *command;

	if (argc < 2) {
		print_help(stderr);
		return EXIT_MISUSE;
	}
	if (g_strv_contains((const char *[]){ "--help", "-h", "help", NULL }, argv[1])) {
		if (argc == 2 || !g_ascii_isalpha(*argv[2])) {
			print_help(stdout);
			return EXIT_SUCCESS;
		}
		argv[1] = argv[2];
		argv[2] = "--help";
	}
	if (g_str_equal(argv[1], "--version")) {
		puts("vmview " VMVIEW_VERSION);
		return EXIT_SUCCESS;
	}
	command = take_command(&argc, &argv);
	name = g_strconcat("vmview ", command->name, NULL);
	argv[0] = name;
	return command->run(argc, argv);
}

/* A script with DOS line ends leaves one on the last word. What follows "--" is not vmview's. */
static void drop_carriage_returns(char **args)
{
	for (; *args && !g_str_equal(*args, "--"); args++)
		if (g_str_has_suffix(*args, "\r"))
			(*args)[strlen(*args) - 1] = '\0';
}

int main(int argc, char **argv)
{
	static char buffer[64 * KIB];
	int status;

	setvbuf(stdout, buffer, isatty(STDOUT_FILENO) ? _IOLBF : _IOFBF, sizeof(buffer));
	drop_carriage_returns(argv);
	status = run(argc, argv);
	if (fflush(stdout) || ferror(stdout)) {
		command_warn("cannot write the output: %s", g_strerror(errno));
		return EXIT_FAILURE;
	}
	return status;
}
