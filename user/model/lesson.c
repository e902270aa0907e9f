// SPDX-License-Identifier: GPL-2.0
#include "model/lesson.h"

#include <errno.h>

#define BYTE_ORDER_MARK "\ufeff"
#define NO_BREAK_SPACE "\u00a0"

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

static bool lesson_continue(struct lesson *lesson, const char *line, GError **error)
{
	const GArray *directives = lesson->directives;
	const struct directive *last;

	if (!directives->len)
		return fail(error, EINVAL,
			    "an indented line continues a directive, and none comes before it");
	last = &g_array_index(directives, struct directive, directives->len - 1);
	if (last->text->len)
		g_string_append_c(last->text, last->verb == VERB_TABLE ? '\n' : ' ');
	g_string_append(last->text, line);
	return true;
}

static bool lesson_add_line(struct lesson *lesson, char *line, unsigned int number, GError **error)
{
	const bool indented = g_ascii_isspace(*line);
	const char *word;

	if (!g_utf8_validate(line, -1, NULL))
		return fail(error, EILSEQ, "this is not UTF-8; save the file in that encoding");
	line = g_strstrip(g_strdelimit(line, "\t", ' '));
	if (!*line || *line == '#')
		return true;
	if (indented)
		return lesson_continue(lesson, line, error);
	word = strsep(&line, " ");
	for (enum verb verb = 0; verb < G_N_ELEMENTS(verb_names); verb++) {
		if (!g_ascii_strcasecmp(word, verb_names[verb])) {
			const struct directive directive = {
				verb, number, g_string_new(line ? g_strchug(line) : NULL)
			};

			g_array_append_val(lesson->directives, directive);
			return true;
		}
	}
	return fail(error, EINVAL, "'%s' is not a directive", word);
}

/* Editors differ in how a file begins and its lines end, and text from a web page in its spaces. */
static char **lines_of(const char *text)
{
	g_autoptr(GString) plain = g_string_new(text);

	g_string_replace(plain, BYTE_ORDER_MARK, "", 1);
	g_string_replace(plain, NO_BREAK_SPACE, " ", 0);
	g_string_replace(plain, "\r\n", "\n", 0);
	return g_strsplit_set(plain->str, "\r\n", -1);
}

static bool lesson_fill(struct lesson *lesson, const char *text, GError **error)
{
	g_auto(GStrv) lines = lines_of(text);

	for (unsigned int i = 0; lines[i]; i++)
		if (!lesson_add_line(lesson, lines[i], i + 1, error))
			return lesson_blame(lesson, i + 1, error);
	array_for_each(const struct directive, directive, lesson->directives) {
		const char *words = directive->text->str;

		if (directive->verb == VERB_ABOUT)
			lesson->about = words;
		if (directive->verb == VERB_ORDER &&
		    !g_ascii_string_to_unsigned(words, 10, 0, UINT32_MAX, &lesson->order, NULL)) {
			fail(error, EINVAL, "'%s' is not a whole number", words);
			return lesson_blame(lesson, directive->line, error);
		}
	}
	return lesson->directives->len ||
	       fail(error, EINVAL, "%s/lesson is empty: it has no directive", lesson->directory);
}

struct lesson *lesson_parse(const char *directory, const char *text, GError **error)
{
	struct lesson *lesson = g_new0(struct lesson, 1);

	lesson->name = g_path_get_basename(directory);
	lesson->directory = g_strdup(directory);
	lesson->about = "";
	lesson->directives = g_array_new(false, false, sizeof(struct directive));
	if (!lesson_fill(lesson, text, error))
		g_clear_pointer(&lesson, lesson_free);
	return lesson;
}

bool lesson_blame(const struct lesson *lesson, unsigned int line, GError **error)
{
	g_prefix_error(error, "%s/lesson:%u: ", lesson->directory, line);
	return false;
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
