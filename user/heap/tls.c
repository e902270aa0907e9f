// SPDX-License-Identifier: GPL-2.0
#include "heap/tls.h"

#include <errno.h>

#include "elf/dynamic.h"
#include "elf/loader_list.h"
#include "elf/place.h"

#define SLOT_ARRAYS_MAX 65536

/* An object's TLS is at a fixed distance below every thread pointer, or else in the table. */
struct tls_module {
	uint64_t id, distance;
	uint64_t generation; /* a thread's table knows nothing of this module until it is as new */
};

static uint64_t find_link_map(const struct peek *peek, const struct space *space,
			      const struct object *object)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct loader_entry));

	loader_list_read(space, peek->read, peek->context, entries);
	array_for_each(const struct loader_entry, entry, entries)
		if (entry->dynamic >= object->start && entry->dynamic < object->end)
			return entry->link_map;
	return 0;
}

/* For debuggers, libc exports three ints for each private field; the last is its offset. */
static bool read_field(const struct peek *peek, const struct space *space, uint64_t map,
		       const char *description, uint64_t *value)
{
	const struct object *libc;
	const struct symbol *symbol = place_find_symbol(space, description, &libc);
	const struct dynamic *file = symbol ? dynamic_load(libc->image) : NULL;

	return file && peek_words(peek,
				  map + dynamic_file_word(file, symbol->start + 2 * sizeof(int),
							  sizeof(int)),
				  value, 1);
}

/* The loader keeps a list of arrays, with a generation and a link map for each module. */
static bool read_generation(const struct peek *peek, const struct space *space,
			    struct tls_module *module)
{
	enum {
		LENGTH,
		NEXT,
		HEADER
	};
	const struct object *loader;
	const struct symbol *global = place_find_symbol(space, "_rtld_global", &loader);
	uint64_t list, header[HEADER], index = module->id;

	if (!global || !read_field(peek, space, loader->bias + global->start,
				   "_thread_db_rtld_global__dl_tls_dtv_slotinfo_list", &list))
		return false;
	for (unsigned int i = 0; i < SLOT_ARRAYS_MAX && peek_words(peek, list, header, HEADER);
	     i++) {
		if (index < header[LENGTH])
			return peek_words(peek, list + (HEADER + 2 * index) * peek->word,
					  &module->generation, 1);
		index -= header[LENGTH];
		list = header[NEXT];
	}
	return false;
}

static bool find_module(const struct peek *peek, const struct space *space,
			const struct object *object, struct tls_module *module)
{
	uint64_t map;

	*module = (struct tls_module){ .id = 1 };
	if (object->kind == OBJECT_EXECUTABLE)
		return true;
	map = find_link_map(peek, space, object);
	return map &&
	       read_field(peek, space, map, "_thread_db_link_map_l_tls_modid", &module->id) &&
	       read_field(peek, space, map, "_thread_db_link_map_l_tls_offset",
			  &module->distance) &&
	       read_generation(peek, space, module);
}

/* After dlclose, a module's number is used again, and an older table still has the old block. */
static uint64_t module_block(const struct peek *peek, const struct tcb *tcb,
			     const struct tls_module *module)
{
	uint64_t generation;

	if (module->distance && module->distance < GIB)
		return tcb->pointer - module->distance;
	if (!peek_words(peek, tcb->dtv, &generation, 1))
		return UNKNOWN;
	return generation < module->generation ? 0 : tcb_tls_block(peek, tcb, module->id);
}

GArray *tls_copies(const struct peek *peek, const struct space *space, const GArray *tcbs,
		   const struct object *object, const struct symbol *symbol, GError **error)
{
	g_autoptr(GArray) copies = g_array_new(false, false, sizeof(struct tls_copy));
	struct tls_module module;
	bool known = tcbs->len && find_module(peek, space, object, &module);

	array_for_each(const struct tcb, tcb, tcbs) {
		uint64_t block;

		if (!known || !tcb->tid)
			continue;
		block = module_block(peek, tcb, &module);
		known = block != UNKNOWN;
		if (block)
			g_array_append_vals(
				copies, &(struct tls_copy){ tcb->tid, block + symbol->start }, 1);
	}
	if (known && copies->len)
		return g_steal_pointer(&copies);
	fail(error, ENOENT, "'%s' is thread-local, and %s", symbol->name,
	     known ? "no thread has used its library's variables yet" :
		     "only glibc's records, in RAM, can tell where each thread has it");
	return NULL;
}
