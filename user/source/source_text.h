/* SPDX-License-Identifier: GPL-2.0 */
/* Source files. Their paths come from a target's DWARF, so they may name any file at all. */
#ifndef SOURCE_SOURCE_TEXT_H
#define SOURCE_SOURCE_TEXT_H

#include "model/backtrace.h"
#include "source/target.h"

/*
 * One line, without its indentation; it is never freed. The file must be a regular one that
 * the target's user may read or, if that is root, that everybody may. Otherwise this returns
 * NULL, and `why_not` gets a few interned words.
 */
const char *source_text_line(const struct target *target, struct source_line line,
			     const char **why_not);

#endif
