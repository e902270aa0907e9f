/* SPDX-License-Identifier: GPL-2.0 */
/* A real process that the fuzzer starts and stops, and then sees with faults that it lacks. */
#ifndef SPECIMEN_H
#define SPECIMEN_H

#include "fuzz.h"

/* Where the faults go. */
enum area_kind {
	AREA_FILE = 1 << 0, /* the executable's headers and sections */
	AREA_REGISTERS = 1 << 1,
	AREA_STACK = 1 << 2,
	AREA_HEAP = 1 << 3,
	AREA_DATA = 1 << 4, /* all else that it has written to */
};

struct specimen {
	pid_t pid;
	unsigned int word_size;
	GPtrArray *threads;
	const char *path; /* of the executable; interned */
	GByteArray *file; /* its bytes, if the faults go there; else NULL */
	GArray *areas;
};

/* "NAME [ARGUMENT]..." of build/targets. `kinds` is a mask. */
struct specimen *specimen_start(const char *command, unsigned int kinds);
/* From now on this process sees the faults that the input lists. There is no way back. */
void specimen_spoil(struct specimen *specimen, struct input faults);

#endif
