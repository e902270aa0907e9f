/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The processes under watch. It takes the tracer's events where there are any, and looks at the
 * pages again when /proc says that something has changed.
 */
#ifndef CMD_ROSTER_H
#define CMD_ROSTER_H

#include "model/watch.h"
#include "source/process.h"
#include "source/target.h"

/* A job that is done again and again, and the less often the more it costs. */
struct chore {
	uint64_t done_ms, cost_us;
	bool urgent;
};

/* Each struct watched is the beginning of one of these. */
struct member {
	struct watched watched;
	struct target *target; /* NULL once it has ended, and for a snapshot */
	struct pulse pulse; /* `born` is 0 until it has been taken */
	uint64_t faults_before;
	bool has_frames;
	struct chore look;
};

struct roster {
	struct sink sink;
	struct watch watch;
	enum source_choice source;
	bool sees_all; /* every process needs a picture, and not only the focus and its partner */
	GHashTable *members; /* the latest with each pid */
	GHashTable *strangers; /* children from before the watch that run another program */
	struct chore survey;
	int64_t start_us;
	uint64_t updated_ms;
	bool has_picture_news;
};

void roster_init(struct roster *roster, enum source_choice source, bool sees_all);
void roster_clear(struct roster *roster);
/* Takes the first member's first picture. Time and its faults count from here. */
bool roster_look_first(struct roster *roster, GError **error);

/* Since `start_us`. */
uint64_t roster_ms(const struct roster *roster);
struct member *roster_at(const struct roster *roster, unsigned int index);
struct member *roster_find(const struct roster *roster, pid_t pid);
struct member *roster_add(struct roster *roster, pid_t pid, pid_t parent);
/* Those that a process has when the watch begins. */
void roster_adopt_children(struct roster *roster, const struct process *parent);
/* Finds the children that have come, and forgets most of those that have gone. */
void roster_survey(struct roster *roster);
/* Looks again at the processes that are shown, where that is due. */
void roster_update(struct roster *roster);
/* From the newest process to the oldest. False if there is no other to show. */
bool roster_focus_next(struct roster *roster);
void roster_kill_group(struct roster *roster, pid_t group);

/* Counts its faults, and notices a change or its end. */
void member_take_pulse(struct roster *roster, struct member *member);
/* Takes a new picture. */
bool member_look(struct roster *roster, struct member *member, GError **error);
void member_end(const struct roster *roster, struct member *member);

#endif
