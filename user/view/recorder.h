/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_RECORDER_H
#define VIEW_RECORDER_H

#include <stdio.h>

#include "model/event.h"

/* Writes a recording. It stops at the first error, which the stream then holds. */
struct sink *recorder_new(FILE *out);

#endif
