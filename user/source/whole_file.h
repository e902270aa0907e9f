/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_WHOLE_FILE_H
#define SOURCE_WHOLE_FILE_H

#include "model/base.h"

struct piece {
	const void *bytes;
	size_t size;
};

/* The file appears whole, made by the invoker with mode 0600, or whatever was there stays. */
bool whole_file_write(const char *path, const struct piece *pieces, size_t count, GError **error);

#endif
