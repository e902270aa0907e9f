// SPDX-License-Identifier: GPL-2.0
#include "view/startup.h"

#include <elf.h>

#include "view/ladder.h"

#define ARGUMENTS_SHOWN 8
#define ARGUMENT_BYTES_SHOWN 60
#define NAMES_SHOWN 64

static struct rung *add(GArray *ladder, uint64_t address, char *name, char *value)
{
	return ladder_add(ladder,
			  &(struct rung){ .address = address, .name = name, .value = value });
}

static char *hex(uint64_t word)
{
	return g_strdup_printf("0x%" PRIx64, word);
}

static void add_text(GArray *ladder, const struct startup *startup)
{
	const struct range text = { startup->argument_text.start, startup->environment_text.end };

	rung_remark(add(ladder, text.start, g_strdup("strings"),
			g_strdup(format_size(text.end - text.start).text)),
		    "of argv and envp");
}

static void add_auxiliaries(GArray *ladder, const GArray *entries, bool all)
{
	unsigned int left_out = 0;

	for (unsigned int i = entries->len; i--;) {
		const struct startup_auxiliary *entry =
			&g_array_index(entries, struct startup_auxiliary, i);
		const char *meaning = auxiliary_meaning(entry->type);

		if (!all && (!meaning || !entry->value)) {
			left_out++;
			continue;
		}
		add(ladder, entry->address, g_strdup(auxiliary_name(entry->type)),
		    entry->type == AT_PAGESZ ? g_strdup(format_decimal(entry->value).text) :
					       hex(entry->value))
			->remark = g_strdup(meaning);
	}
	if (left_out)
		rung_remark(add(ladder, 0, g_strdup("auxv"),
				g_strdup_printf("%u more entries", left_out)),
			    "the auxiliary vector");
}

static void add_string(GArray *ladder, const char *array, const GArray *strings, unsigned int index,
		       const char *ending, int length)
{
	const struct startup_string *string = &g_array_index(strings, struct startup_string, index);
	struct rung *rung = add(ladder, string->address, g_strdup_printf("%s[%u]", array, index),
				hex(string->pointer));

	if (string->text)
		rung_remark(rung, "→ \"%.*s%s\"", length, string->text,
			    strlen(string->text) > (size_t)length ? "…" : ending);
}

static void add_environment(GArray *ladder, const GArray *variables, bool all)
{
	for (unsigned int i = variables->len; all && i--;)
		add_string(ladder, "envp", variables, i, "=…", INT_MAX);
	if (!all && variables->len)
		rung_remark(add(ladder, g_array_index(variables, struct startup_string, 0).address,
				g_strdup("envp[]"),
				g_strdup_printf("%u pointer%s", variables->len,
						plural(variables->len))),
			    "the environment");
}

static void add_arguments(GArray *ladder, const GArray *arguments, bool all)
{
	const unsigned int shown = all ? arguments->len : MIN(arguments->len, ARGUMENTS_SHOWN);

	if (shown < arguments->len)
		add(ladder, g_array_index(arguments, struct startup_string, shown).address,
		    g_strdup_printf("argv[%u…]", shown),
		    g_strdup_printf("%s more", format_count(arguments->len - shown).text));
	for (unsigned int i = shown; i--;)
		add_string(ladder, "argv", arguments, i, "", all ? INT_MAX : ARGUMENT_BYTES_SHOWN);
}

void startup_add_rungs(GArray *ladder, const struct startup *startup, bool all)
{
	ladder_add(ladder, &(struct rung){ RUNG_TITLE, .name = g_strdup("put here by execve") });
	add_text(ladder, startup);
	add_auxiliaries(ladder, startup->auxiliaries, all);
	add_environment(ladder, startup->environment, all);
	add_arguments(ladder, startup->arguments, all);
	add(ladder, startup->address, g_strdup("argc"),
	    g_strdup(format_decimal(startup->argc).text));
}

void startup_show_names(struct term *term, const struct startup *startup)
{
	const GArray *variables = startup->environment;
	g_autoptr(GString) names = g_string_new(NULL);

	for (unsigned int i = 0; i < MIN(variables->len, NAMES_SHOWN); i++)
		g_string_append_printf(names, " %s",
				       g_array_index(variables, struct startup_string, i).text ?:
												 "?");
	if (variables->len > NAMES_SHOWN)
		g_string_append_printf(names, " and %u more", variables->len - NAMES_SHOWN);
	if (names->len)
		term_paragraph(term, 1, "In the environment:%s", names->str);
}
