/* SPDX-License-Identifier: GPL-2.0 */
/* watch on a terminal: what each key does. */
#ifndef CMD_WATCH_SCREEN_H
#define CMD_WATCH_SCREEN_H

#include "cmd/watcher.h"
#include "source/transcript.h"
#include "view/watch.h"

/* The signals that the watcher must hand over, so that the terminal can be given back first. */
void watch_screen_signals(sigset_t *signals);
/*
 * Until the user leaves. screen_find() has agreed; the transcript is NULL without a command.
 * Returns the signal that should now end vmview, or 0.
 */
int watch_screen_run(struct watcher *watcher, const struct options *options,
		     struct transcript *transcript, enum lighting lighting, GError **error);

#endif
