/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A terminal for a command that cannot have the real one, and the latest of what it has written
 * there. A thread reads it, so the command never waits for vmview.
 */
#ifndef SOURCE_TRANSCRIPT_H
#define SOURCE_TRANSCRIPT_H

#include "model/base.h"

#define TRANSCRIPT_BYTES (4 * MIB)

struct transcript *transcript_new(GError **error);
void transcript_free(struct transcript *transcript);
DEFINE_CLEANUP(transcript)

/* The command's end. */
int transcript_terminal(const struct transcript *transcript);
/* As if typed. False if the command has left too much unread. */
bool transcript_type(struct transcript *transcript, const char *text);
/* How many bytes have been written in all. */
uint64_t transcript_size(struct transcript *transcript);
/* The lines in the last bytes, without tabs and escape sequences. Free them with g_strfreev(). */
char **transcript_lines(struct transcript *transcript, size_t bytes);

#endif
