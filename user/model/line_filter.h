/* SPDX-License-Identifier: GPL-2.0 */
/* The two ways in which a lesson shortens a screen, written as a student would type them. */
#ifndef MODEL_LINE_FILTER_H
#define MODEL_LINE_FILTER_H

#include "model/base.h"

/* "grep -E 'PATTERN'" or "sed -En '/FIRST/,/LAST/p'". NULL passes every line. */
struct line_filter *line_filter_new(const char *command, GError **error);
void line_filter_free(struct line_filter *filter);
DEFINE_CLEANUP(line_filter)

/* Colours are not part of what is matched. */
bool line_filter_passes(struct line_filter *filter, const char *line);

#endif
