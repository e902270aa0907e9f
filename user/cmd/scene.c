// SPDX-License-Identifier: GPL-2.0
#include "cmd/scene.h"

#include "cmd/naming.h"
#include "elf/code.h"
#include "elf/demangle.h"
#include "elf/place.h"
#include "elf/place_words.h"
#include "elf/x86_disassembler.h"
#include "source/source_text.h"
#include "source/threads.h"

struct scene *scene_open(pid_t tid, GError **error)
{
	AUTO(scene) scene = g_new0(struct scene, 1);

	scene->target = target_open(tid, SOURCE_PROCFS, error);
	if (!scene->target)
		return NULL;
	scene->space = target_load(scene->target, VMVIEW_QUERY_LAYOUT, RANGE_ALL, error);
	if (*error)
		return NULL;
	naming_objects(scene->target, scene->space);
	scene->unwinder = unwinder_new(scene->space, DEBUG_NEAR, threads_memory, scene->target);
	return g_steal_pointer(&scene);
}

void scene_free(struct scene *scene)
{
	g_clear_pointer(&scene->unwinder, unwinder_free);
	g_clear_pointer(&scene->space, space_free);
	g_clear_pointer(&scene->target, target_free);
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
	return disassemble_at(scene->space, threads_memory, scene->target, address, instruction);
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

	return g_intern_string(words);
}
