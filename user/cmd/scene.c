// SPDX-License-Identifier: GPL-2.0
#include "cmd/scene.h"

#include "cmd/naming.h"
#include "elf/code.h"
#include "elf/demangle.h"
#include "elf/place.h"
#include "elf/place_words.h"
#include "elf/unwind.h"
#include "elf/x86_disassembler.h"
#include "source/source_text.h"

struct scene *scene_open(pid_t tid, GError **error)
{
	AUTO(target) target = target_open(tid, SOURCE_PROCFS, error);
	AUTO(space)
	space = target ? naming_load(target, VMVIEW_QUERY_LAYOUT, error) : NULL;
	struct scene *scene;

	if (!space || *error)
		return NULL;
	scene = g_new(struct scene, 1);
	scene->unwinder = unwinder_new(space, DEBUG_NEAR, target_peek, target);
	scene->target = g_steal_pointer(&target);
	scene->space = g_steal_pointer(&space);
	return scene;
}

void scene_free(struct scene *scene)
{
	unwinder_free(scene->unwinder);
	space_free(scene->space);
	target_free(scene->target);
	g_free(scene);
}

bool scene_read(const struct scene *scene, uint64_t address, unsigned int size, uint64_t *value)
{
	*value = 0;
	return size && size <= sizeof(*value) &&
	       target_read(scene->target, address, value, size) == size;
}

bool scene_disassemble(const struct scene *scene, uint64_t address, struct instruction *instruction)
{
	return disassemble_at(scene->space, target_peek, scene->target, address, instruction);
}

struct location scene_locate(const struct scene *scene, uint64_t address)
{
	const struct place place = place_at(scene->space, address);
	struct location location = { .address = address };

	if (!place.object)
		return location;
	location.object = object_short_name(place.object);
	location.function = place.symbol ? demangle(place.symbol->name) : NULL;
	location.offset = place.symbol ? place.symbol_offset : address - place.object->bias;
	if (debuginfo_in_reach(place.object, DEBUG_NEAR))
		location.source = code_line_at(place.object, address);
	if (location.source.file)
		location.text =
			source_text_line(scene->target, location.source, &location.why_no_text);
	return location;
}

const char *scene_words(const struct scene *scene, uint64_t address)
{
	g_autofree char *words = place_words(scene->space, address);

	return intern(words);
}
