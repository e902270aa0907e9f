/* SPDX-License-Identifier: GPL-2.0 */
/* A lab's script: what to say, run and check, in order. docs/labs.md gives the format. */
#ifndef MODEL_LESSON_H
#define MODEL_LESSON_H

#include "model/base.h"

enum verb {
	VERB_ABOUT,
	VERB_ORDER,
	VERB_NEEDS,
	VERB_PIN,
	VERB_STEP,
	VERB_SOURCE,
	VERB_SAY,
	VERB_TEXTBOOK,
	VERB_TODAY,
	VERB_TABLE,
	VERB_RUN,
	VERB_START,
	VERB_NEXT,
	VERB_SHOW,
	VERB_ASK,
	VERB_LET,
	VERB_CHECK,
};

struct directive {
	enum verb verb;
	unsigned int line;
	GString *text; /* its lines, joined by spaces; in a table, by newlines */
};

struct lesson {
	char *name;
	char *directory; /* of its sources and programs */
	const char *about;
	uint64_t order; /* its place in the course */
	GArray *directives;
};

struct lesson *lesson_parse(const char *directory, const char *text, GError **error);
void lesson_free(struct lesson *lesson);
DEFINE_CLEANUP(lesson)
/* Puts the file and the line before the error's message. Returns false, as fail() does. */
bool lesson_blame(const struct lesson *lesson, unsigned int line, GError **error);

const char *verb_name(enum verb verb);

#endif
