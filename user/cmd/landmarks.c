// SPDX-License-Identifier: GPL-2.0
#include "cmd/landmarks.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

#include "cmd/naming.h"
#include "elf/place.h"
#include "elf/relocations.h"
#include "elf/x86_resolver.h"

#define LIKENESS_BYTES 128

static const struct object *loader_of(const struct space *space)
{
	for (unsigned int i = 0; i < space->objects->len; i++)
		if (space_object(space, i)->kind == OBJECT_INTERPRETER)
			return space_object(space, i);
	return NULL;
}

/* The loader has several resolvers, and leaves its choice in each lazy object's GOT. */
static uint64_t resolver_chosen(struct target *target, const struct space *space,
				const struct object *loader)
{
	for (unsigned int i = 0; i < space->objects->len; i++) {
		const struct object *object = space_object(space, i);
		const uint64_t slot = relocation_resolver_slot(object->image);
		uint64_t value = 0;

		if (slot)
			target_read(target, object->bias + slot, &value, object->image->word_size);
		if (value >= loader->start && value < loader->end)
			return value - loader->bias;
	}
	return 0;
}

static const char *own_resolver(void)
{
	struct link_map *map = NULL;

	/* Not from _r_debug, whose copy in a program glibc 2.41 leaves empty. */
	dlinfo(dlopen(NULL, RTLD_LAZY), RTLD_DI_LINKMAP, &map);
	for (; map; map = map->l_next)
		for (const ElfW(Dyn) *entry = map->l_ld; entry && entry->d_tag; entry++)
			if (entry->d_tag == DT_PLTGOT && entry->d_un.d_ptr > map->l_addr &&
			    ((const char **)entry->d_un.d_ptr)[2])
				return ((const char **)entry->d_un.d_ptr)[2];
	return NULL;
}

/* Libraries bind before any GOT can be looked at. The same loader will choose as ours did. */
static uint64_t resolver_foreseen(const struct dynamic *loader)
{
	const char *own = own_resolver();
	const uint64_t offset = (uintptr_t)own - getauxval(AT_BASE);
	const Elf_Data *bytes =
		own ? dynamic_file_bytes(loader, offset, LIKENESS_BYTES, ELF_T_BYTE) : NULL;

	return bytes && !memcmp(bytes->d_buf, own, LIKENESS_BYTES) ? offset : 0;
}

uint64_t landmarks_binding(struct target *target, const struct space *space)
{
	const struct object *loader = loader_of(space);
	const struct dynamic *dynamic = loader ? dynamic_load(loader->image) : NULL;
	uint64_t start, end;

	if (!dynamic)
		return 0;
	start = resolver_chosen(target, space, loader) ?: resolver_foreseen(dynamic);
	end = start ? x86_resolver_end(dynamic, start) : 0;
	return end ? loader->bias + end : 0;
}

static uint64_t symbol_address(const struct space *space, const char *name)
{
	const struct object *object;
	const struct symbol *symbol = place_find_symbol(space, name, &object);

	return symbol ? object->bias + symbol->start : 0;
}

struct landmarks landmarks_find(pid_t pid, bool loaded)
{
	AUTO(target) target = target_open(pid, SOURCE_PROCFS, NULL);
	AUTO(space)
	space = target ? target_load(target, VMVIEW_QUERY_LAYOUT, RANGE_ALL, NULL) : NULL;
	struct landmarks found = { .entry = UNKNOWN };

	if (!space)
		return found;
	naming_objects(target, space);
	found.entry = space->process.entry;
	found.binding = landmarks_binding(target, space);
	if (loaded) {
		found.start_main = symbol_address(space, "__libc_start_main");
		found.main = found.start_main ? 0 : symbol_address(space, "main");
		found.exit = symbol_address(space, "exit");
	}
	return found;
}
