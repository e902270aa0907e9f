/* SPDX-License-Identifier: GPL-2.0 */
/* Reads a recording, which may come from anyone: nothing in it is trusted, and no path is opened.
 */
#ifndef SOURCE_PLAYBACK_H
#define SOURCE_PLAYBACK_H

#include <stdio.h>

#include "model/event.h"

/* Reads the file's head. Fails with ENOEXEC if it is some other kind of file. */
bool playback_open(FILE *in, const char *path, GError **error);
/*
 * Sends the sinks every whole event, and always an EVENT_END. A file that merely stops early
 * is no error; one that is damaged is, after what came before the damage.
 */
bool playback_run(FILE *in, const char *path, struct sink *sinks, GError **error);

#endif
