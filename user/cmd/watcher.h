/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a watch: its tracer, its command, and the clock that says when to update the roster. */
#ifndef CMD_WATCHER_H
#define CMD_WATCHER_H

#include <signal.h>

#include "cmd/subject.h"
#include "model/watch.h"

struct watcher_request {
	bool polls; /* without trying the probes */
	bool holds; /* the command, to begin with */
	bool sees_all; /* every process needs a picture, and not only the focus and its partner */
	sigset_t signals; /* to block, for watcher_wait() to return */
};

/* The subject is open, and outlives it. The focus has a picture. */
struct watcher *watcher_new(struct subject *subject, const struct watcher_request *request,
			    GError **error);
void watcher_free(struct watcher *watcher);
DEFINE_CLEANUP(watcher)

const struct watch *watcher_watch(const struct watcher *watcher);
/* For a process that lives, or a snapshot; else NULL. */
struct target *watcher_target(const struct watched *watched);

/*
 * Serves the command until it is time for an update, or the descriptor (-1 for none) can be read.
 * Returns a signal that has come meanwhile, SIGHUP if the descriptor is dead, or 0.
 */
int watcher_wait(struct watcher *watcher, int fd);
/* Lets such a signal do what it does by default. */
void watcher_succumb(int number);
/* Returns whether there is a new picture. Pointers into the old one are then void. */
bool watcher_update(struct watcher *watcher);
/* Whether every process has ended, and all their events are in. */
bool watcher_is_over(const struct watcher *watcher);

/* Holds the command, or if there is none the picture; or lets it go on. */
void watcher_toggle_pause(struct watcher *watcher);
/* Lets the command run until a system call returns. */
void watcher_step(struct watcher *watcher);
/* Moves the focus on, from the newest process to the oldest. False if there is no other process to
 * show. */
bool watcher_focus_next(struct watcher *watcher);
/* Kills the command with its process group, or with --finish waits for it. Returns the exit status.
 */
int watcher_end(struct watcher *watcher);

#endif
