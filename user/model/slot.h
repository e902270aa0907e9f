/* SPDX-License-Identifier: GPL-2.0 */
/* What lies in one frame. */
#ifndef MODEL_SLOT_H
#define MODEL_SLOT_H

#include "model/variable.h"

enum slot_kind {
	SLOT_RETURN,
	SLOT_SAVED,
	SLOT_CANARY,
	SLOT_ARGUMENT,
	SLOT_LOCAL,
	SLOT_UNNAMED, /* a word, part of one, or several that are all zero or all unread */
	SLOT_STALE, /* the same, below the stack pointer */
};

struct slot {
	uint64_t address, size;
	enum slot_kind kind;
	const char *saved_register;
	const struct variable *variable; /* which has the value and what it points at */
	bool is_known; /* the word, of a slot that is no variable */
	bool is_overwritten; /* a canary that differs from its thread's */
	uint64_t word;
	char *points_at;
};

struct frame_contents {
	struct range extent; /* with the arguments that the caller pushed; it may be empty */
	uint64_t frame_pointer; /* UNKNOWN if the function keeps none */
	GArray *slots; /* descending */
	GArray *variables; /* all in scope, with a slot or not; NULL without DWARF */
};

void frame_contents_free(struct frame_contents *contents);
DEFINE_CLEANUP(frame_contents)

const char *slot_kind_name(enum slot_kind kind);

#endif
