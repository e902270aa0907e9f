// SPDX-License-Identifier: GPL-2.0
/* Runs vmview's own commands inside the fuzzer, and judges what they print. */
#include <json-c/json.h>
#include <setjmp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "fuzz.h"

extern const struct command map_command, pages_command, addr_command, stack_command, link_command,
	heap_command, save_command, diff_command, report_command, watch_command;

struct call {
	const struct command *command;
	char **argv;
	int status;
};

static struct scratch out, errors;
static FILE *own_stderr, *kept_stderr;
static jmp_buf *escape;

G_GNUC_NORETURN void __real_exit(int status);
G_GNUC_NORETURN void __wrap_exit(int status);

void __wrap_exit(int status)
{
	if (escape)
		longjmp(*escape, 1);
	__real_exit(status);
}

bool survives(void (*function)(void *context), void *context)
{
	jmp_buf here;

	if (setjmp(here)) {
		escape = NULL;
		return false;
	}
	escape = &here;
	function(context);
	escape = NULL;
	return true;
}

/* Descriptor 2 stays as it is, for the sanitizers' reports. */
void output_begin(void)
{
	scratch_fill(&out, 0, NULL, 0);
	scratch_fill(&errors, 0, NULL, 0);
	if (!own_stderr) {
		own_stderr = stderr;
		kept_stderr = fdopen(errors.fd, "w");
		fuzz_require(dup2(out.fd, STDOUT_FILENO) >= 0);
	}
	stderr = kept_stderr;
	rewind(stdout);
	rewind(stderr);
}

static char *text_of(const struct scratch *scratch)
{
	char *text;
	size_t size;

	fuzz_require(g_file_get_contents(scratch->path, &text, &size, NULL));
	if (!g_utf8_validate_len(text, size, NULL))
		fuzz_fail("the output is not UTF-8:\n%.4000s", g_strescape(text, "\n"));
	for (const char *at = text; *at; at++)
		if ((uint8_t)*at < ' ' && *at != '\n' && *at != '\t')
			fuzz_fail("the output has a control character: %.200s",
				  g_strescape(at, ""));
	return text;
}

static void check_json(char *text)
{
	json_tokener *tokener = json_tokener_new();

	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	for (char *line; (line = strsep(&text, "\n")) && (text || *line);) {
		json_object *value = json_tokener_parse_ex(tokener, line, -1);

		if (!value)
			fuzz_fail("the output is not JSON: %.4000s", line);
		json_object_put(value);
	}
	json_tokener_free(tokener);
}

void output_check(bool json)
{
	g_autofree char *text = NULL, *complaints = NULL;

	fflush(stdout);
	fflush(stderr);
	stderr = own_stderr;
	text = text_of(&out);
	complaints = text_of(&errors);
	if (getenv("FUZZ_SHOW"))
		fprintf(stderr, "%s%s", text, complaints);
	if (json)
		check_json(text);
}

static void call_make(void *context)
{
	struct call *call = context;

	call->status = call->command->run((int)g_strv_length(call->argv), call->argv);
}

int output_of_command(const char *line, const char *subject)
{
	static const struct command *const commands[] = {
		&map_command,  &pages_command, &addr_command, &stack_command,  &link_command,
		&heap_command, &save_command,  &diff_command, &report_command, &watch_command,
	};
	g_auto(GStrv) words = g_strsplit(line, " ", -1);
	/* The parser moves them about. */
	g_autofree char **argv = g_memdup2(words, (g_strv_length(words) + 1) * sizeof(*words));
	struct call call = { .argv = argv };

	for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
		if (g_str_equal(commands[i]->name, *words))
			call.command = commands[i];
	for (char **word = argv; *word; word++)
		if (g_str_equal(*word, "@"))
			*word = (char *)subject;
	if (getenv("FUZZ_SHOW"))
		fprintf(stderr, "$ vmview %s\n", line);
	output_begin();
	if (!call.command || !survives(call_make, &call))
		fuzz_fail("'%s' called exit: %s", line, (fflush(stderr), text_of(&errors)));
	fflush(stderr);
	if (call.status && !ftell(stderr))
		fuzz_fail("'%s' failed, and did not say why", line);
	output_check(strstr(line, "--json"));
	return call.status;
}
