// SPDX-License-Identifier: GPL-2.0
#include "view/lab.h"

#define LABEL_WIDTH 10
#define TAB_WIDTH 4
#define NAME_WIDTH 16
#define COLUMNS_MAX 16
#define PROSE_WIDTH_MAX 100

/* Prose is hard to read in long lines, however wide the terminal. */
static void put_prose(struct term *term, unsigned int indent, const char *text)
{
	const unsigned int width = term->width;

	term->width = MIN(width, PROSE_WIDTH_MAX);
	term_paragraph(term, indent, "%s", text);
	term->width = width;
}

static void json_begin_lab(struct json *json, const struct lesson *lesson)
{
	json_begin_object(json, NULL);
	json_number(json, "schema", JSON_SCHEMA);
	json_string(json, "name", lesson->name);
	json_string(json, "about", lesson->about);
}

void lab_view_list(const struct lab_view *view, const GPtrArray *lessons)
{
	struct json *json = view->json;

	if (json) {
		json_begin_object(json, NULL);
		json_number(json, "schema", JSON_SCHEMA);
		json_begin_array(json, "labs");
	}
	for (unsigned int i = 0; i < lessons->len; i++) {
		const struct lesson *lesson = lessons->pdata[i];

		if (json) {
			json_begin_lab(json, lesson);
			json_end(json);
		} else {
			term_styled(view->term, STYLE_BOLD, lesson->name);
			term_goto(view->term, NAME_WIDTH - 1);
			term_line(view->term, " %s", lesson->about);
		}
	}
	if (json) {
		json_end(json);
		json_end(json);
	}
}

void lab_view_copied(const struct lab_view *view, const struct lesson *lesson,
		     const char *directory)
{
	const bool plain =
		!directory[strspn(directory, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "./_-")];
	g_autofree char *quoted = g_shell_quote(directory);

	if (view->json) {
		json_begin_lab(view->json, lesson);
		json_string(view->json, "directory", directory);
		json_end(view->json);
		return;
	}
	term_line(view->term, "Copied. Change the program, and then, to build it and run the lab:");
	term_line(view->term, "  vmview lab %s", plain ? directory : quoted);
}

void lab_view_begin(struct lab_view *view, const struct lesson *lesson)
{
	view->last = VERB_ABOUT;
	if (view->json) {
		json_begin_lab(view->json, lesson);
		json_begin_array(view->json, "items");
		return;
	}
	term_style(view->term, STYLE_BOLD);
	term_paragraph(view->term, 0, "%s: %s", lesson->name, lesson->about);
	term_style(view->term, STYLE_DIM);
	term_line(view->term, "Its commands run in %s", lesson->directory);
}

/* A command's item stays open for its output. */
static void item_close(const struct lab_view *view)
{
	if (view->json && view->last == VERB_RUN) {
		json_end(view->json);
		json_end(view->json);
	}
}

static void item_open(struct lab_view *view, enum verb verb)
{
	item_close(view);
	if (view->json) {
		json_begin_object(view->json, NULL);
		json_string(view->json, "type", verb_name(verb));
		json_number(view->json, "step", view->step);
	} else if (verb != VERB_CHECK || view->last != VERB_CHECK) {
		term_newline(view->term);
	}
	view->last = verb;
}

static void json_item_finish(struct json *json, const char *text)
{
	json_string(json, "text", text);
	json_end(json);
}

void lab_view_step(struct lab_view *view, const char *title)
{
	struct term *term = view->term;

	view->step++;
	item_open(view, VERB_STEP);
	if (view->json) {
		json_item_finish(view->json, title);
		return;
	}
	term_style(term, STYLE_BOLD);
	term_printf(term, "━━ %u. %s ", view->step, title);
	term_repeat(term, "━", term->width - MIN(term->width, term->column));
	term_newline(term);
}

/* Rows are lines, and '|' ends a cell. The first pass measures, and the second draws. */
static void put_table(struct term *term, const char *text)
{
	g_auto(GStrv) rows = g_strsplit(text, "\n", -1);
	unsigned int widths[COLUMNS_MAX] = { 0 };

	for (int pass = 0; pass < 2; pass++) {
		for (char **row = rows; *row; row++) {
			g_auto(GStrv) cells = g_strsplit(*row, "|", COLUMNS_MAX);

			for (size_t i = 0; cells[i]; i++) {
				const char *cell = g_strstrip(cells[i]);

				widths[i] = MAX(widths[i], term_text_width(term, cell));
				if (pass) {
					term_style(term, row == rows ? STYLE_DIM : STYLE_PLAIN);
					term_put(term, "  ");
					term_left(term, cell, widths[i]);
				}
			}
			if (pass)
				term_newline(term);
		}
	}
}

void lab_view_text(struct lab_view *view, enum verb verb, const char *text)
{
	static const struct {
		const char *text;
		enum style style;
	} labels[] = {
		[VERB_NEEDS] = { "Left out", STYLE_MAGENTA },
		[VERB_TEXTBOOK] = { "Textbook", STYLE_CYAN },
		[VERB_TODAY] = { "Today", STYLE_YELLOW },
	};
	struct term *term = view->term;

	if (term->brief && verb != VERB_TABLE && verb != VERB_NEEDS)
		return;
	item_open(view, verb);
	if (view->json) {
		json_item_finish(view->json, text);
	} else if (verb == VERB_TABLE) {
		put_table(term, text);
	} else if (verb == VERB_SAY) {
		put_prose(term, 0, text);
	} else {
		term_styled(term, labels[verb].style, labels[verb].text);
		put_prose(term, LABEL_WIDTH, text);
	}
}

static void put_source_line(struct term *term, unsigned int number, char *line)
{
	term_style(term, STYLE_DIM);
	term_printf(term, "%3u │ ", number);
	term_style(term, STYLE_PLAIN);
	g_strchomp(line);
	for (const char *piece; (piece = strsep(&line, "\t"));) {
		term_put(term, piece);
		term_repeat(term, " ", TAB_WIDTH);
	}
	term_newline(term);
}

/* Licence and #include lines at the top teach nothing, and would take a third of a screen. */
static bool is_preamble(const char *line)
{
	return strstr(line, "SPDX-") || g_str_has_prefix(line, "#include") ||
	       !line[strspn(line, " \t\r")];
}

void lab_view_source(struct lab_view *view, const char *name, const char *text)
{
	g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
	unsigned int first = 0;

	if (view->term->brief)
		return;
	item_open(view, VERB_SOURCE);
	if (view->json) {
		json_string(view->json, "file", name);
		json_item_finish(view->json, text);
		return;
	}
	term_style(view->term, STYLE_DIM);
	term_line(view->term, "    ┌ %s", name);
	while (lines[first] && is_preamble(lines[first]))
		first++;
	for (unsigned int i = first; lines[i] && (*lines[i] || lines[i + 1]); i++)
		put_source_line(view->term, i + 1, lines[i]);
}

void lab_view_command(struct lab_view *view, const char *command)
{
	item_open(view, VERB_RUN);
	if (view->json) {
		json_string(view->json, "command", command);
		json_begin_array(view->json, "output");
		return;
	}
	term_style(view->term, STYLE_BOLD);
	term_line(view->term, "%s%s", command ? "$ " : "", command ?: "(the program goes on)");
}

void lab_view_output(const struct lab_view *view, const char *line, bool safe)
{
	if (view->json)
		json_string(view->json, NULL, line);
	else if (safe)
		fprintf(view->term->out, "%s\n", line);
	else
		term_line(view->term, "%s", line);
}

static void json_value(struct json *json, const char *key, struct value value)
{
	if (value.kind == VALUE_NUMBER)
		json_signed(json, key, value.number);
	else
		json_string(json, key, value.kind ? value_text(value) : NULL);
}

static const char *value_for_reading(struct value value)
{
	if (value.kind == VALUE_NUMBER && value.number >= 0)
		return intern(format_count((uint64_t)value.number).text);
	return value.kind ? value_text(value) : "? (nothing of the kind was found)";
}

void lab_view_check(struct lab_view *view, const char *claim, const struct comparison *comparison)
{
	g_autofree char *figures = NULL;
	struct term *term = view->term;

	item_open(view, VERB_CHECK);
	if (view->json) {
		json_boolean(view->json, "holds", comparison->holds);
		json_string(view->json, "relation", comparison->relation);
		json_value(view->json, "predicted", comparison->predicted);
		json_value(view->json, "measured", comparison->measured);
		json_item_finish(view->json, claim);
		return;
	}
	figures = g_strdup_printf("predicted %s%s%s, measured %s", comparison->relation,
				  *comparison->relation ? " " : "",
				  value_for_reading(comparison->predicted),
				  value_for_reading(comparison->measured));
	term_styled(term, comparison->holds ? STYLE_GREEN : STYLE_RED,
		    comparison->holds ? " ✓" : " ✗ NOT SO: ");
	put_prose(term, 3, claim);
	term_style(term, comparison->holds ? STYLE_DIM : STYLE_RED);
	put_prose(term, 5, figures);
}

static void put_score(struct term *term, const struct lesson *lesson, const struct lab_score *score)
{
	const unsigned int checked = score->held + score->failed;

	term_style(term, score->failed ? STYLE_RED : STYLE_GREEN);
	term_printf(term, "%s: ", lesson->name);
	if (score->failed)
		term_printf(term, "%u of %u predictions did not hold.", score->failed, checked);
	else
		term_printf(term, "%u of %u predictions held.", checked, checked);
	term_style(term, STYLE_PLAIN);
	if (score->unchecked)
		term_printf(term, " %u more were left out here.", score->unchecked);
	if (score->quit)
		term_put(term, " Stopped before the end.");
	term_newline(term);
}

void lab_view_end(struct lab_view *view, const struct lesson *lesson, const struct lab_score *score)
{
	struct json *json = view->json;

	item_close(view);
	if (json) {
		json_end(json);
		json_string(json, "result",
			    score->error  ? "error" :
			    score->needs  ? "cannot-run" :
			    score->failed ? "failed" :
					    "passed");
		json_number(json, "held", score->held);
		json_number(json, "failed", score->failed);
		json_number(json, "left_out", score->unchecked);
		json_string(json, "needs", score->needs);
		json_string(json, "error", score->error);
		json_end(json);
		return;
	}
	term_newline(view->term);
	if (score->needs)
		term_paragraph(view->term, 0, "This lab needs %s.", score->needs);
	else if (!score->error)
		put_score(view->term, lesson, score);
}
