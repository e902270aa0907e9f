// SPDX-License-Identifier: GPL-2.0
#include "model/line_filter.h"

#include <errno.h>
#include <regex.h>
#include <stdio.h>

struct line_filter {
	regex_t patterns[2]; /* a line's; or a range's first and last */
	unsigned int count;
	bool in_range;
};

struct line_filter *line_filter_new(const char *command, GError **error)
{
	AUTO(line_filter) filter = g_new0(struct line_filter, 1);
	g_auto(GStrv) patterns = g_new0(char *, G_N_ELEMENTS(filter->patterns) + 1);

	if (command && sscanf(command, "grep -E '%m[^']", &patterns[0]) != 1 &&
	    sscanf(command, "sed -En '/%m[^/]/,/%m[^/]", &patterns[0], &patterns[1]) != 2) {
		fail(error, EINVAL, "only grep -E '...' or sed -En '/.../,/.../p' can follow '|'");
		return NULL;
	}
	for (char **pattern = patterns; *pattern; pattern++, filter->count++) {
		if (regcomp(&filter->patterns[filter->count], *pattern, REG_EXTENDED | REG_NOSUB)) {
			fail(error, EINVAL, "'%s' is not a regular expression", *pattern);
			return NULL;
		}
	}
	return g_steal_pointer(&filter);
}

void line_filter_free(struct line_filter *filter)
{
	for (unsigned int i = 0; i < filter->count; i++)
		regfree(&filter->patterns[i]);
	g_free(filter);
}

static char *without_colors(const char *line)
{
	GString *plain = g_string_new(NULL);
	bool in_code = false;

	for (; *line; line++) {
		if (!in_code && *line != '\033')
			g_string_append_c(plain, *line);
		in_code = in_code ? *line != 'm' : *line == '\033';
	}
	return g_string_free(plain, false);
}

bool line_filter_passes(struct line_filter *filter, const char *line)
{
	g_autofree char *plain = without_colors(line);
	const bool was_in_range = filter->in_range;
	const bool matches =
		!filter->count || !regexec(&filter->patterns[was_in_range], plain, 0, NULL, 0);

	if (matches && filter->count == G_N_ELEMENTS(filter->patterns))
		filter->in_range = !was_in_range;
	return matches || was_in_range;
}
