/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_LOCATION_H
#define MODEL_LOCATION_H

#include "model/backtrace.h"

/* An instruction's place in the program. Each string outlives the space, and may be NULL. */
struct location {
	uint64_t address;
	const char *object, *function;
	uint64_t offset; /* into the function; without one, into the object */
	struct source_line source;
	const char *text; /* of that line */
	const char *why_no_text;
};

#endif
