// SPDX-License-Identifier: GPL-2.0
#include "elf/loader_list.h"

#include "elf/dynamic.h"

/* Words of the loader's public records, as in <link.h>. musl keeps the same. */
enum {
	DEBUG_VERSION = 0,
	DEBUG_MAP = 1,
	DEBUG_NEXT = 5, /* from version 2: the next namespace */
	MAP_NAME = 1,
	MAP_DYNAMIC = 2,
	MAP_NEXT = 3,
};

#define NAMESPACES_MAX 16

struct walk {
	const struct space *space;
	memory_reader *read;
	void *context;
	GArray *entries;
};

static bool read_field(const struct walk *walk, uint64_t record, unsigned int field,
		       uint64_t *value)
{
	const size_t size = walk->space->process.word_size;

	*value = 0;
	return walk->read(walk->context, record + field * size, value, size) == size;
}

static bool walk_namespace(const struct walk *walk, uint64_t map, unsigned int namespace)
{
	/* A list far longer than the space has objects is a loop. */
	for (unsigned int steps = 2 * walk->space->objects->len + NAMESPACES_MAX; map; steps--) {
		struct loader_entry entry = { map, .namespace = namespace };

		if (!steps || !read_field(walk, map, MAP_NAME, &entry.path) ||
		    !read_field(walk, map, MAP_DYNAMIC, &entry.dynamic) ||
		    !read_field(walk, map, MAP_NEXT, &map))
			return false;
		g_array_append_val(walk->entries, entry);
	}
	return true;
}

/*
 * DT_DEBUG comes first: a program that uses _r_debug has a copy, which glibc 2.41 leaves empty.
 * But a loader that was run as a program has only the name.
 */
static bool find_debug_record(const struct walk *walk, uint64_t *record)
{
	const struct object *program = space_executable(walk->space);
	const struct dynamic *dynamic = program ? dynamic_load(program->image) : NULL;
	const struct wanted wanted = dynamic_want("_r_debug", NULL);
	struct dynamic_symbol symbol;

	if (dynamic && dynamic->debug)
		return read_field(walk, program->bias + dynamic->debug, 0, record);
	*record = dynamic && dynamic_find(dynamic, &wanted, &symbol) ?
			  program->bias + symbol.value :
			  0;
	return true;
}

bool loader_list_read(const struct space *space, memory_reader *read, void *context,
		      GArray *entries)
{
	const struct walk walk = { space, read, context, entries };
	uint64_t record, version, map;

	if (!find_debug_record(&walk, &record))
		return false;
	for (unsigned int i = 0; record && i < NAMESPACES_MAX; i++) {
		if (!read_field(&walk, record, DEBUG_VERSION, &version) ||
		    !read_field(&walk, record, DEBUG_MAP, &map) || !walk_namespace(&walk, map, i))
			return false;
		if ((int)version < 2)
			break;
		if (!read_field(&walk, record, DEBUG_NEXT, &record))
			return false;
	}
	return true;
}
