// SPDX-License-Identifier: GPL-2.0
#include "model/lesson.h"

#include <errno.h>

static const char *const verb_names[] = {
	[VERB_ABOUT] = "about", [VERB_ORDER] = "order",	      [VERB_NEEDS] = "needs",
	[VERB_PIN] = "pin",	[VERB_STEP] = "step",	      [VERB_SOURCE] = "source",
	[VERB_SAY] = "say",	[VERB_TEXTBOOK] = "textbook", [VERB_TODAY] = "today",
	[VERB_TABLE] = "table", [VERB_RUN] = "run",	      [VERB_START] = "start",
	[VERB_NEXT] = "next",	[VERB_SHOW] = "show",	      [VERB_ASK] = "ask",
	[VERB_LET] = "let",	[VERB_CHECK] = "check",
};

const char *verb_name(enum verb verb)
{
	return verb_names[verb];
}

static bool lesson_add_line(struct lesson *lesson, char *line, unsigned int number)
{
	GArray *directives = lesson->directives;
	const bool continues = g_ascii_isspace(*line) && directives->len;
	const char *word;

	line = g_strstrip(g_strdelimit(line, "\t", ' '));
	if (!*line || *line == '#')
		return true;
	if (continues) {
		g_string_append_printf(
			g_array_index(directives, struct directive, directives->len - 1).text,
			"\n%s", line);
		return true;
	}
	word = strsep(&line, " ");
	for (enum verb verb = 0; verb < G_N_ELEMENTS(verb_names); verb++) {
		if (g_str_equal(word, verb_names[verb])) {
			const struct directive directive = {
				verb, number, g_string_new(line ? g_strchug(line) : NULL)
			};

			g_array_append_val(directives, directive);
			return true;
		}
	}
	return false;
}

struct lesson *lesson_parse(const char *directory, const char *text, GError **error)
{
	AUTO(lesson) lesson = g_new0(struct lesson, 1);
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);

	lesson->name = g_path_get_basename(directory);
	lesson->directory = g_strdup(directory);
	lesson->about = "";
	lesson->directives = g_array_new(false, false, sizeof(struct directive));
	for (unsigned int i = 0; lines[i]; i++) {
		if (!lesson_add_line(lesson, lines[i], i + 1)) {
			fail(error, EINVAL, "%s/lesson:%u: '%s' is not a directive", directory,
			     i + 1, lines[i]);
			return NULL;
		}
	}
	array_for_each(const struct directive, directive, lesson->directives) {
		if (directive->verb == VERB_ABOUT)
			lesson->about = directive->text->str;
		if (directive->verb == VERB_ORDER)
			lesson->order = g_ascii_strtoull(directive->text->str, NULL, 10);
	}
	return g_steal_pointer(&lesson);
}

void lesson_free(struct lesson *lesson)
{
	array_for_each(struct directive, directive, lesson->directives)
		g_string_free(directive->text, true);
	g_array_unref(lesson->directives);
	g_free(lesson->directory);
	g_free(lesson->name);
	g_free(lesson);
}
