/* SPDX-License-Identifier: GPL-2.0 */
/* report's --html and --folded. */
#ifndef CMD_EXPORT_H
#define CMD_EXPORT_H

#include "cmd/command.h"

enum export_format {
	EXPORT_HTML,
	EXPORT_FOLDED,
	EXPORT_FORMATS
};

/* `in` is an opened recording, or NULL if `path` is a snapshot. An `out` of "-" is stdout. */
void export_write(FILE *in, const char *path, enum export_format format, const char *out,
		  const struct options *options, GError **error);

#endif
