/* SPDX-License-Identifier: GPL-2.0 */
/* The writes of a trace that un-shared memory, and the code that made them. */
#ifndef MODEL_UNSHARING_H
#define MODEL_UNSHARING_H

#include "model/tally.h"

struct unsharing {
	struct tally *tally; /* of the whole trace, for what was lost */
	uint64_t forks;
	struct figures total;
	struct ranking *code; /* each rank's detail is the memory that it copied */
	unsigned int room; /* for ranks, details included */
};

struct unsharing *unsharing_new(void);
void unsharing_free(struct unsharing *unsharing);

/* Returns whether the event is a fork or such a write. EVENT_END sorts by bytes copied. */
bool unsharing_add(struct unsharing *unsharing, const struct event *event);

#endif
