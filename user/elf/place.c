// SPDX-License-Identifier: GPL-2.0
#include "elf/place.h"

#include "elf/symbols.h"

struct place place_at(const struct space *space, uint64_t address)
{
	struct place place = { .address = address, .region = space_region_at(space, address) };
	const struct object *object;

	if (!place.region) {
		const unsigned int levels = space->process.levels ?: VMVIEW_MAX_LEVELS;

		place.role = address >= x86_kernel_start(levels) ? ROLE_KERNEL : ROLE_UNMAPPED;
		return place;
	}
	place.part = region_part_at(place.region, address);
	place.role = place.part ? place.part->role : place.region->role;
	place.tid = place.part ? place.part->tid : 0;

	/* The kernel may have merged an object's bss with a neighbour that is none of its own. */
	object = place.region->object;
	if (!object || address < object->start || address >= object->end)
		return place;
	place.object = object;
	place.section = image_section_at(object->image, address - object->bias);
	place.symbol = image_symbol_at(symbols_load(object->image), address - object->bias);
	if (place.symbol)
		place.symbol_offset = address - object->bias - place.symbol->start;
	return place;
}

const struct symbol *place_find_symbol(const struct space *space, const char *name,
				       const struct object **object)
{
	static const enum object_kind order[] = { OBJECT_EXECUTABLE, OBJECT_LIBRARY,
						  OBJECT_INTERPRETER, OBJECT_VDSO };

	for (size_t kind = 0; kind < G_N_ELEMENTS(order); kind++) {
		/* mmap hands out addresses from the top, so this is the order of loading. */
		for (unsigned int i = space->objects->len; i--;) {
			const struct symbol *symbol;

			*object = space_object(space, i);
			if ((*object)->kind != order[kind])
				continue;
			symbol = image_symbol_named(symbols_load((*object)->image), name);
			if (symbol)
				return symbol;
		}
	}
	return NULL;
}
