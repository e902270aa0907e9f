/* SPDX-License-Identifier: GPL-2.0 */
/* A lab as it unfolds, as text or as one JSON document. */
#ifndef VIEW_LAB_H
#define VIEW_LAB_H

#include "model/formula.h"
#include "model/lesson.h"
#include "view/json.h"
#include "view/term.h"

struct lab_view {
	struct term *term;
	struct json *json; /* NULL for text */
	unsigned int step;
	enum verb last; /* of what was shown last */
};

struct lab_score {
	unsigned int held, failed;
	unsigned int unchecked; /* in steps that this machine cannot run */
	const char *needs; /* why the whole lab cannot run */
	const char *error;
	bool quit;
};

void lab_view_list(const struct lab_view *view, const GPtrArray *lessons);
void lab_view_copied(const struct lab_view *view, const struct lesson *lesson,
		     const char *directory);

void lab_view_begin(struct lab_view *view, const struct lesson *lesson);
void lab_view_step(struct lab_view *view, const char *title);
/* For say, textbook, today, table, and the needs that cut a step short. */
void lab_view_text(struct lab_view *view, enum verb verb, const char *text);
void lab_view_source(struct lab_view *view, const char *name, const char *text);
/* Output follows. A program that goes on from a checkpoint has no command. */
void lab_view_command(struct lab_view *view, const char *command);
/* A line of vmview's own is safe already, and may be in colour. */
void lab_view_output(const struct lab_view *view, const char *line, bool safe);
void lab_view_check(struct lab_view *view, const char *claim, const struct comparison *comparison);
void lab_view_end(struct lab_view *view, const struct lesson *lesson,
		  const struct lab_score *score);

#endif
