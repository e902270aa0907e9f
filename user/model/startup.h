/* SPDX-License-Identifier: GPL-2.0 */
/* What execve left at the top of the main thread's stack. */
#ifndef MODEL_STARTUP_H
#define MODEL_STARTUP_H

#include "model/base.h"

struct startup_string {
	uint64_t address; /* of the pointer */
	uint64_t pointer;
	char *text; /* an argument, or a variable's name and never its value; NULL if unknown */
};

struct startup_auxiliary {
	uint64_t address;
	uint64_t type, value;
};

struct startup {
	unsigned int word_size;
	uint64_t address, argc; /* argc lies lowest */
	GArray *arguments, *environment; /* struct startup_string */
	GArray *auxiliaries;
	struct range argument_text, environment_text;
};

struct startup *startup_new(void);
void startup_free(struct startup *startup);
DEFINE_CLEANUP(startup)

/* "AT_PAGESZ". Interned. */
const char *auxiliary_name(uint64_t type);
/* A few words for those that a course meets; else NULL. */
const char *auxiliary_meaning(uint64_t type);

#endif
