/* SPDX-License-Identifier: GPL-2.0 */
/* What the summary of a trace says, gathered as its events go by. */
#ifndef MODEL_TALLY_H
#define MODEL_TALLY_H

#include "model/ranking.h"

enum tally_by {
	BY_NOTHING,
	BY_CAUSE,
	BY_SECTION,
	BY_OBJECT,
	BY_FUNCTION,
	BY_PHASE,
	BY_SYSCALL
};

/* NULL-terminated, and indexed by enum tally_by. */
extern const char *const tally_by_names[];

struct phase_tally {
	bool seen;
	struct figures figures;
	GPtrArray *files; /* the paths of the files mapped in it */
	uint64_t locked; /* RELRO regions made read-only */
};

struct tally {
	struct start_event start;
	struct end_event end;
	const char *program; /* the first */
	struct figures total;
	struct phase_tally phases[PHASES]; /* of the first program, in all its tasks */
	struct ranking *programs; /* those exec'd later */
	enum tally_by by;
	struct ranking *ranking;
	unsigned int room; /* for ranks, in the two together */
	uint64_t exited; /* tasks, each checked against the kernel's counters */
	uint64_t mismatched, gap; /* those that differed, and by how many faults */
	struct counts before; /* the faults of those tasks from before the trace */
	GPtrArray *notes;
};

struct tally *tally_new(enum tally_by by);
void tally_free(struct tally *tally);
DEFINE_CLEANUP(tally)

/* EVENT_END sorts the rankings. */
void tally_add(struct tally *tally, const struct event *event);
/* Events, at the least; UNKNOWN for a recording that was cut short. */
uint64_t tally_lost(const struct tally *tally);

#endif
