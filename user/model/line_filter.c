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

static bool filter_add(struct line_filter *filter, const char *pattern, GError **error)
{
	if (!pattern)
		return true;
	if (regcomp(&filter->patterns[filter->count], pattern, REG_EXTENDED | REG_NOSUB))
		return fail(error, EINVAL, "'%s' is not a regular expression", pattern);
	filter->count++;
	return true;
}

struct line_filter *line_filter_new(const char *command, GError **error)
{
	struct line_filter *filter = g_new0(struct line_filter, 1);
	g_autofree char *first = NULL;
	g_autofree char *last = NULL;

	if (command && sscanf(command, "grep -E '%m[^']", &first) != 1 &&
	    sscanf(command, "sed -En '/%m[^/]/,/%m[^/]", &first, &last) != 2)
		fail(error, EINVAL, "only grep -E '...' or sed -En '/.../,/.../p' can follow '|'");
	else if (filter_add(filter, first, error) && filter_add(filter, last, error))
		return filter;
	line_filter_free(filter);
	return NULL;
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
