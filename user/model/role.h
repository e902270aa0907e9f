/* SPDX-License-Identifier: GPL-2.0 */
/* What a piece of an address space is for. */
#ifndef MODEL_ROLE_H
#define MODEL_ROLE_H

#include <stdbool.h>

/* Saved files hold these numbers: add at the end. */
enum role {
	ROLE_HEADER,
	ROLE_TEXT,
	ROLE_RODATA,
	ROLE_RELRO,
	ROLE_DATA,
	ROLE_BSS,
	ROLE_HEAP,
	ROLE_STACK,
	ROLE_GUARD,
	ROLE_TLS,
	ROLE_VDSO,
	ROLE_FILE,
	ROLE_SHARED,
	ROLE_ANON,
	ROLE_RESERVED,
	ROLE_UNMAPPED,
	ROLE_KERNEL,
	ROLE_COUNT,
};

const char *role_name(enum role role);
/* A few words for a student. */
const char *role_meaning(enum role role);
bool role_parse(const char *text, enum role *role);

#endif
