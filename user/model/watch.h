/* SPDX-License-Identifier: GPL-2.0 */
/* What watch knows of a process and its descendants. */
#ifndef MODEL_WATCH_H
#define MODEL_WATCH_H

#include "model/lights.h"

/* The lights' clock ticks in hundredths of a second. */
#define WATCH_TICK_MS 10
#define WATCH_LIT_TICKS 300
#define WATCH_RATE_SECONDS 12

/* What has happened to a process under watch. */
struct history {
	struct lights *lights;
	uint64_t faults;
	uint64_t causes[CAUSES];
	uint64_t ms; /* from the start of the watch to when the faults were last counted */
	double rates[WATCH_RATE_SECONDS + 1]; /* in that second, in the one before, and so on */
	struct fault_event latest; /* its address is UNKNOWN if there has been none */
	uint64_t last_lit; /* an address, or UNKNOWN */
};

struct watched {
	pid_t pid, parent;
	struct space *space; /* the latest picture; NULL before the first */
	bool traced;
	bool seen_exiting; /* the picture was taken on its way out */
	uint32_t changed_at, ended_at; /* on the lights' clock; the second is 0 while it lives */
	int status; /* as from wait(); -1 if unknown */
	char *failure; /* why the picture is out of date, or NULL */
	struct history history;
	struct history *paused; /* a copy to show meanwhile, or NULL */
};

enum pace {
	PACE_RUNNING,
	PACE_PAUSED, /* the picture stands still, and the processes run on */
	PACE_HELD, /* the command stands still */
	PACE_STEPPING, /* it runs until a system call returns */
};

struct watch {
	GPtrArray *family; /* struct watched, oldest first */
	struct watched *focus;
	uint32_t now; /* the lights' clock, which stands while paused or held */
	enum pace pace;
	bool has_command; /* that has not ended */
	const char *held_after; /* a system call, or NULL */
	char *why_polling; /* NULL with the probes, and for a snapshot */
	uint64_t dropped; /* events */
};

void history_init(struct history *history);
struct history *history_copy(const struct history *history);
void history_free(struct history *copy);
/* Takes the kernel's count of faults, as it is this long after the start of the watch. */
void history_count(struct history *history, uint64_t faults, uint64_t ms);
/* In the last whole second, or UNKNOWN if there has been none. */
uint64_t history_rate(const struct history *history);

static inline const struct history *watched_history(const struct watched *watched)
{
	return watched->paused ?: &watched->history;
}

/* Whether it went on for a while after its last picture, and then ended. */
static inline bool watched_ended_unseen(const struct watched *watched)
{
	return watched->ended_at && !watched->seen_exiting;
}

void watched_take_fault(struct watched *watched, const struct fault_event *fault, uint32_t now);
/*
 * Takes over a new picture, and lights what has changed that no traced fault tells of. `frames`
 * is whether it and the one before both list every frame.
 */
void watched_take_picture(struct watched *watched, struct space *space, bool frames, uint32_t now);

/* The child or the parent to show beside the focus, or NULL. It may have no picture yet. */
struct watched *watch_partner(const struct watch *watch);
bool watch_is_over(const struct watch *watch);
/* Stays the same for as long as there is no need to draw anything again. */
uint64_t watch_fingerprint(const struct watch *watch);

#endif
