/* SPDX-License-Identifier: GPL-2.0 */
/* A lesson's arithmetic, over its variables and a command's JSON. See docs/labs.md. */
#ifndef MODEL_FORMULA_H
#define MODEL_FORMULA_H

#include "model/value.h"

struct comparison {
	struct value measured, predicted;
	const char *relation; /* the words before the prediction: "", "at least" */
	bool holds; /* never with an unknown side */
};

/* Gets the JSON lines that paths lead into, when the first path is met; NULL on failure. */
typedef char *scope_fetcher(void *context, GError **error);

struct scope *scope_new(scope_fetcher *fetch, void *context);
void scope_free(struct scope *scope);
DEFINE_CLEANUP(scope)
/* Whether $ can stand before it. */
bool scope_is_name(const char *text);
void scope_set(struct scope *scope, const char *name, struct value value);
/* The next path fetches its JSON anew. */
void scope_forget_json(struct scope *scope);
/* The text, with each $name replaced by its value. */
char *scope_expand(const struct scope *scope, const char *text);

bool formula_evaluate(struct scope *scope, const char *text, struct value *value, GError **error);
bool formula_compare(struct scope *scope, const char *text, struct comparison *comparison,
		     GError **error);

#endif
