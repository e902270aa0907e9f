/* SPDX-License-Identifier: GPL-2.0 */
/* The objects of a process as its loader sees them: their order, and who asked for each. */
#ifndef ELF_LINKAGE_H
#define ELF_LINKAGE_H

#include "elf/dynamic.h"
#include "model/space.h"

enum origin {
	ORIGIN_UNKNOWN, /* nothing needs it, and it was not seen on the loader's list */
	ORIGIN_EXECUTABLE,
	ORIGIN_INTERPRETER,
	ORIGIN_VDSO,
	ORIGIN_NEEDED,
	ORIGIN_PRELOAD,
	ORIGIN_DLOPEN,
};

struct linked {
	const struct object *object;
	struct dynamic *dynamic; /* NULL if its file is not at hand */
	const char *name; /* its SO-NAME, or else its file's */
	char *loaded_as; /* the path that the loader opened, or NULL */
	enum origin origin;
	struct linked *parent; /* the first to ask for it; NULL for the executable */
	unsigned int index; /* in linkage->objects */
	unsigned int namespace; /* 0, but for dlmopen */
	bool listed; /* by the loader */
	bool lazy; /* as it was loaded, whatever its file asks for */
	bool relocated; /* set along with its slots */
	GPtrArray *needed; /* struct linked */
	GPtrArray *scope; /* linkage_scope()'s */

	/* struct got_slot, filled by the functions of elf/got_slots.h; NULL until then. */
	GArray *got, *copies, *constants, *relocations;
};

#define RANGE_NONE ((struct range){ UINT64_MAX, 0 })

static inline struct range range_hull(struct range a, struct range b)
{
	return (struct range){ MIN(a.start, b.start), MAX(a.end, b.end) };
}

struct linkage {
	struct space *space;
	GPtrArray *objects; /* struct linked, in the order of loading: the executable first */
	GPtrArray *global; /* those loaded at start-up, where every lookup begins */
	GHashTable *by_object;
	struct range missed; /* covers all the memory that could not be read */

	memory_reader *read;
	void *context;
	GHashTable *pages;
};

/* What is unknown goes into the space's notes. */
struct linkage *linkage_new(struct space *space, memory_reader *read, void *context);
void linkage_free(struct linkage *linkage);
DEFINE_CLEANUP(linkage)

static inline struct linked *linked_at(const GPtrArray *list, unsigned int index)
{
	return g_ptr_array_index(list, index);
}

/* The object that holds the address, or NULL. */
struct linked *linkage_holder(const struct linkage *linkage, uint64_t address);
/* The object and all that it needs, breadth first. */
const GPtrArray *linkage_scope(struct linked *linked);
/* Up to 8 bytes of the process's memory. Each page is read once. */
bool linkage_read(struct linkage *linkage, uint64_t address, unsigned int size, uint64_t *value);

/* NULL for ORIGIN_UNKNOWN. */
const char *origin_name(enum origin origin);
/* "lazy" or "now"; NULL for a static program or an unknown file. */
const char *linked_binding(const struct linked *linked);
/* "none", "partial" or "full"; NULL if unknown. */
const char *linked_relro(const struct linked *linked);

#endif
