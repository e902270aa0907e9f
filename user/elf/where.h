/* SPDX-License-Identifier: GPL-2.0 */
/* The WHERE of --at, and the addresses that it stands for in an object. */
#ifndef ELF_WHERE_H
#define ELF_WHERE_H

#include "model/space.h"

enum where_kind {
	WHERE_ENTRY,
	WHERE_EXIT,
	WHERE_FUNCTION,
	WHERE_LINE,
};

struct where {
	enum where_kind kind;
	const char *text; /* as given; interned */
	const char *name; /* the function or the file; interned */
	int line;
};

struct where_spot {
	uint64_t address;
	uint64_t body; /* past the prologue, if a function begins at the address; else the same */
	int line; /* for WHERE_LINE: the first from there on that has code */
	bool resolver; /* of an IFUNC: it returns the function's address */
};

bool where_parse(const char *text, struct where *where, GError **error);
/* Appends to an array of struct where_spot. Fails if the object has the file but no such line. */
bool where_find(const struct where *where, const struct object *object, GArray *spots,
		GError **error);
/* The functions that the object's DWARF says it was inlined into, in words; or NULL. */
char *where_inlined(const struct where *where, const struct object *object);
/* Whether the object calls dlopen or exec, so that code may come which is not there yet. */
bool where_may_appear(const struct object *object);

#endif
