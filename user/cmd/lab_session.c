// SPDX-License-Identifier: GPL-2.0
#include "cmd/lab_session.h"

#include <errno.h>
#include <unistd.h>

#include "cmd/lab_needs.h"
#include "cmd/lab_stage.h"
#include "source/lab_files.h"

/* What test harnesses take to mean "skipped". */
#define EXIT_CANNOT_RUN 77

struct session {
	const struct lesson *lesson;
	struct stage *stage;
	struct lab_view *view;
	struct lab_score score;
	bool pauses;
	bool skipping; /* the rest of this step */
};

static void session_pause(struct session *session)
{
	struct term *term = session->view->term;
	char *answer = NULL;
	size_t size = 0;

	fputs("[Enter goes on; q and Enter quits] ", term->out);
	fflush(term->out);
	session->score.quit =
		getline(&answer, &size, stdin) < 0 || g_ascii_tolower(*g_strchug(answer)) == 'q';
	free(answer);
	/* Takes the prompt away again. */
	if (term->color && !feof(stdin))
		fputs("\033[A\033[K", term->out);
}

/* Cuts "left SEPARATOR right" in two, and returns the right. */
static char *split(char *text, const char *separator, GError **error)
{
	char *middle = strstr(text, separator);

	if (!middle) {
		fail(error, EINVAL, "expected '%s' in '%s'", separator, text);
		return NULL;
	}
	*middle = '\0';
	g_strchomp(text);
	return g_strchug(middle + strlen(separator));
}

/* For "COMPARISON :: words". Returns the words. */
static char *session_compare(const struct session *session, char *text,
			     struct comparison *comparison, GError **error)
{
	const char *words = split(text, "::", error);

	if (!words || !formula_compare(session->stage->scope, text, comparison, error))
		return NULL;
	return scope_expand(session->stage->scope, words);
}

static bool session_check(struct session *session, char *text, GError **error)
{
	struct comparison comparison;
	g_autofree char *claim = session_compare(session, text, &comparison, error);

	if (!claim)
		return false;
	lab_view_check(session->view, claim, &comparison);
	session->score.held += comparison.holds;
	session->score.failed += !comparison.holds;
	return true;
}

static bool session_needs(struct session *session, char *text, GError **error)
{
	struct comparison comparison = { .holds = false };
	g_autofree char *lacking = strstr(text, "::") ?
					   session_compare(session, text, &comparison, error) :
					   lab_needs_lacking(text, session->stage->options, error);
	g_autofree char *sentence = NULL;

	if (!lacking || comparison.holds)
		return !*error;
	session->skipping = true;
	if (!session->view->step) {
		session->score.needs = intern(lacking);
		return true;
	}
	sentence = g_strdup_printf("The rest of this step needs %s.", lacking);
	lab_view_text(session->view, VERB_NEEDS, sentence);
	return true;
}

static bool session_let(const struct session *session, char *text, GError **error)
{
	const char *formula = split(text, "=", error);
	struct value value;

	if (!formula || !formula_evaluate(session->stage->scope, formula, &value, error))
		return false;
	if (!scope_is_name(text))
		return fail(error, EINVAL,
			    "'%s' is no name: write a letter, then letters, digits or _", text);
	scope_set(session->stage->scope, text, value);
	return true;
}

static bool session_source(const struct session *session, const char *name, GError **error)
{
	g_autofree char *text = lab_files_read(session->stage->directory, name, error);

	if (text)
		lab_view_source(session->view, name, text);
	return text;
}

static bool session_pin(const struct session *session, const char *what, GError **error)
{
	if (!g_str_equal(what, "addresses"))
		return fail(error, EINVAL, "only 'addresses' can be pinned, not '%s'", what);
	session->stage->fixed_addresses = true;
	lab_view_text(session->view, VERB_SAY,
		      "This lab asks for its programs' addresses to be the same in every run.");
	return true;
}

/* For the verbs whose text is shown or run, with the value of each variable in its place. */
static bool session_present(const struct session *session, enum verb verb, const char *raw,
			    GError **error)
{
	struct stage *stage = session->stage;
	g_autofree char *text = scope_expand(stage->scope, raw);

	switch (verb) {
	case VERB_RUN:
		return stage_run(stage, text, error);
	case VERB_START:
		return stage_start(stage, text, error);
	case VERB_SHOW:
		return stage_show(stage, text, error);
	case VERB_ASK:
		stage_ask(stage, text);
		return true;
	case VERB_STEP:
		lab_view_step(session->view, text);
		return true;
	default:
		lab_view_text(session->view, verb, text);
		return true;
	}
}

static bool session_perform(struct session *session, const struct directive *directive,
			    GError **error)
{
	g_autofree char *text = g_strdup(directive->text->str);

	switch (directive->verb) {
	case VERB_ABOUT:
	case VERB_ORDER:
		return true;
	case VERB_NEEDS:
		return session_needs(session, text, error);
	case VERB_PIN:
		return session_pin(session, text, error);
	case VERB_SOURCE:
		return session_source(session, text, error);
	case VERB_NEXT:
		return stage_next(session->stage, error);
	case VERB_LET:
		return session_let(session, text, error);
	case VERB_CHECK:
		return session_check(session, text, error);
	default:
		return session_present(session, directive->verb, text, error);
	}
}

/* The reader gets time before each step, and between a prediction and what tests it. */
static bool pauses_between(enum verb last, enum verb next)
{
	if (next == VERB_RUN || next == VERB_START || next == VERB_NEXT || next == VERB_SHOW)
		return last != VERB_RUN && last != VERB_STEP;
	return next == VERB_STEP && last != VERB_ABOUT;
}

static void session_advance(struct session *session, const struct directive *directive,
			    GError **error)
{
	const enum verb verb = directive->verb;

	if (verb == VERB_STEP && !session->score.needs)
		session->skipping = false;
	if (session->skipping) {
		session->score.unchecked += verb == VERB_CHECK;
		return;
	}
	if (session->pauses && pauses_between(session->view->last, verb))
		session_pause(session);
	if (!session->score.quit && !session_perform(session, directive, error))
		lesson_blame(session->lesson, directive->line, error);
	fflush(stdout);
}

int lab_session_run(const struct lesson *lesson, bool build, const struct options *options,
		    struct lab_view *view)
{
	AUTO(stage) stage = stage_new(options, lesson->directory, view);
	struct session session = {
		.lesson = lesson,
		.stage = stage,
		.view = view,
		.pauses = !view->json && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO),
	};
	g_autoptr(GError) error = NULL;

	lab_view_begin(view, lesson);
	if (build)
		stage_build(stage, &error);
	array_for_each(const struct directive, directive, lesson->directives)
		if (!error && !session.score.quit)
			session_advance(&session, directive, &error);
	session.score.error = error ? error->message : NULL;
	lab_view_end(view, lesson, &session.score);
	if (session.score.needs)
		return EXIT_CANNOT_RUN;
	return session.score.failed && !error ? EXIT_FAILURE : command_status(error);
}
