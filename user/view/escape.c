// SPDX-License-Identifier: GPL-2.0
#include "view/escape.h"

#include "view/term.h"

char *text_escape(const char *text)
{
	struct term term = { .line = g_string_new(NULL) };

	term_put(&term, text);
	term.line->str[term.line->len] = '\0';
	return g_string_free(term.line, false);
}
