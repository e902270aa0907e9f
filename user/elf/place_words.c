// SPDX-License-Identifier: GPL-2.0
#include "elf/place_words.h"

#include "elf/demangle.h"
#include "elf/place.h"

const char *object_short_name(const struct object *object)
{
	const char *suffix = strstr(object->name, ".so");
	g_autofree char *stem = NULL;

	if (object->kind == OBJECT_INTERPRETER && g_str_has_prefix(object->name, "ld-"))
		return "ld.so";
	if (object->kind == OBJECT_VDSO)
		return "vdso";
	if (object->kind == OBJECT_EXECUTABLE || !suffix || suffix == object->name)
		return object->name;
	stem = g_strndup(object->name, (size_t)(suffix - object->name));
	return intern(stem);
}

static char *object_words(const struct place *place)
{
	const struct object *object = place->object;
	GString *words = g_string_new(NULL);

	if (object->kind != OBJECT_EXECUTABLE)
		g_string_printf(words, "%s ", object_short_name(object));
	if (place->symbol) {
		g_string_append(words, demangle(place->symbol->name));
		if (place->symbol_offset)
			g_string_append_printf(words, "+%" PRIu64, place->symbol_offset);
	} else if (place->role == ROLE_TEXT) {
		g_string_printf(words, "%s+0x%" PRIx64, object_short_name(object),
				place->address - object->bias);
	} else {
		g_string_append(words,
				place->section ? place->section->name : role_name(place->role));
	}
	return g_string_free(words, false);
}

char *part_words(const struct part *part)
{
	if (!part->name)
		return g_strdup(role_name(part->role));
	return g_strconcat(part->tid ? role_name(part->role) : "", part->tid ? " of " : "",
			   part->name, part->guess ? "?" : "", NULL);
}

char *place_words(const struct space *space, uint64_t address)
{
	const struct place place = place_at(space, address);

	if (!place.region)
		return NULL;
	if (place.object)
		return object_words(&place);
	if (place.part && place.part->name)
		return part_words(place.part);
	if (place.role == ROLE_FILE && place.region->path)
		return g_strconcat("mapped ", path_last_part(place.region->path), NULL);
	return g_strdup(place.role == ROLE_ANON ? "anonymous memory" : role_name(place.role));
}
