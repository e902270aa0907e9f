/* SPDX-License-Identifier: GPL-2.0 */
/* Where a command writes when the program that it runs has standard output. */
#ifndef CMD_OUTPUT_H
#define CMD_OUTPUT_H

#include <stdio.h>

#include "model/base.h"

/* The file, or if there is no path, a stream of its own onto the descriptor. */
FILE *output_open(const char *path, int fd, GError **error);
/* Whether the path, which may be NULL, leads to the regular file that the stream has open. */
bool output_would_overwrite(const char *path, FILE *stream);
/* Sets the error, unless it is set, if anything could not be written. */
void output_close(FILE *out, const char *path, GError **error);

#endif
