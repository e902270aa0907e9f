// SPDX-License-Identifier: GPL-2.0
#include "model/sections.h"
#include "view/json_fields.h"
#include "view/link.h"
#include "view/space_json.h"

static const char *const resolution_names[] = {
	[RESOLUTION_WAITING] = "lazy",	    [RESOLUTION_UNRELOCATED] = "unrelocated",
	[RESOLUTION_DEFINITION] = "symbol", [RESOLUTION_IFUNC] = "ifunc",
	[RESOLUTION_COPY] = "copy",	    [RESOLUTION_STUB] = "stub",
	[RESOLUTION_NOWHERE] = "weak",	    [RESOLUTION_RELATIVE] = "relative",
	[RESOLUTION_TLS] = "tls",	    [RESOLUTION_ELSEWHERE] = "changed",
	[RESOLUTION_PLAIN] = NULL,
};

static void json_path(struct json *json, const char *key, const struct linked *linked)
{
	json_string(json, key, linked ? linked->object->path : NULL);
}

static void json_patch_fields(struct json *json, const struct linked *linked,
			      const struct got_slot *slot)
{
	const struct relocation *relocation = &slot->relocation;

	json_string(json, "type", relocation->type->name);
	json_string(json, "symbol", slot->symbol);
	json_string(json, "version", slot->version);
	json_signed(json, "addend", relocation->addend);
	json_string(json, "state", slot_state(slot));
	json_string(json, "kind", resolution_names[slot->resolution]);
	json_path(json, "object", slot->provider);
	json_boolean(json, "predicted", slot->predicted);
	json_path(json, "interposes", slot->displaced);
	json_address(json, "plt",
		     relocation->stub.size ? linked->object->bias + relocation->stub.start :
					     UNKNOWN);
	if (slot_is(slot, RELOCATION_COPY))
		json_number(json, "size", slot->size);
}

static void json_slot(struct json *json, const struct space *space, const struct linked *linked,
		      const struct got_slot *slot)
{
	json_begin_object(json, NULL);
	json_word(json, "slot", slot->address);
	if (slot->relocation.type)
		json_patch_fields(json, linked, slot);
	json_boolean(json, "writable", slot->writable);
	json_word(json, "in_file", slot->in_file);
	if (slot->resolution == RESOLUTION_UNREAD) {
		json_null(json, "value");
		json_string(json, "unknown", slot_obstacle(space, slot));
	} else {
		json_word(json, "value", slot->value);
	}
	if (slot->holder) {
		json_begin_object(json, "points_to");
		json_path(json, "object", slot->holder);
		json_string(json, "symbol", slot->pointee);
		json_number(json, "offset", slot->pointee_offset);
		json_end(json);
	}
	json_end(json);
}

static void json_slots(struct json *json, const char *key, const struct space *space,
		       const struct linked *linked, const GArray *slots)
{
	if (!slots) {
		json_null(json, key);
		return;
	}
	json_begin_array(json, key);
	array_for_each(const struct got_slot, slot, slots)
		json_slot(json, space, linked, slot);
	json_end(json);
}

static void json_segments(struct json *json, const struct object *object)
{
	json_begin_array(json, "segments");
	array_for_each(const struct segment, segment, object->image->segments) {
		json_begin_object(json, NULL);
		json_address(json, "start", object->bias + segment->start);
		json_address(json, "end", object->bias + segment->start + segment->memory_size);
		json_string(json, "perms", segment_perms(segment));
		json_number(json, "offset", segment->offset);
		json_number(json, "file_size", segment->file_size);
		json_end(json);
	}
	json_end(json);
}

/* The pieces of one section, from `first` on. Returns what follows them. */
static const struct piece *json_section(struct json *json, const struct space *space,
					const struct object *object, const struct piece *first,
					const struct piece *end)
{
	const struct piece *piece = first;
	struct presence presence;

	json_begin_object(json, NULL);
	json_string(json, "name", first->section->name);
	json_number(
		json, "segment",
		(uint64_t)(first->segment - (const struct segment *)object->image->segments->data));
	json_begin_array(json, "regions");
	for (; piece < end && piece->section == first->section; piece++) {
		if (!piece->region)
			continue;
		json_begin_object(json, NULL);
		json_address(json, "start", piece->region->start);
		json_address(json, "end", piece->region->end);
		json_string(json, "perms", region_perms(piece->region));
		json_end(json);
	}
	json_end(json);
	presence =
		sections_presence(space, (struct range){ first->range.start, piece[-1].range.end });
	json_address(json, "start", first->range.start);
	json_address(json, "end", piece[-1].range.end);
	json_number(json, "resident", presence.resident);
	json_number(json, "dirty", presence.dirty);
	json_number(json, "shared", presence.shared);
	json_number(json, "swap", presence.swap);
	json_end(json);
	return piece;
}

static void json_sections(struct json *json, const struct space *space, const struct object *object)
{
	g_autoptr(GArray) pieces = sections_pieces(space, object);
	const struct piece *piece = (const struct piece *)pieces->data;

	json_segments(json, object);
	if (!pieces->len || !piece->section) {
		json_null(json, "sections");
		return;
	}
	json_begin_array(json, "sections");
	for (const struct piece *end = piece + pieces->len; piece < end;)
		piece = json_section(json, space, object, piece, end);
	json_end(json);
}

static void json_dynamic_fields(struct json *json, const struct dynamic *dynamic)
{
	json_string(json, "soname", dynamic ? dynamic->soname : NULL);
	json_string(json, "runpath", dynamic ? dynamic->runpath : NULL);
	if (!dynamic) {
		json_null(json, "bind_now");
		json_null(json, "needed");
		return;
	}
	json_boolean(json, "bind_now", dynamic->bind_now);
	json_strings(json, "needed", dynamic->needed);
}

static void json_linked(struct json *json, const struct space *space, const struct linked *linked,
			const struct link_choice *choice)
{
	const struct object *object = linked->object;

	json_begin_object(json, NULL);
	json_path(json, "path", linked);
	json_string(json, "loaded_as", linked->loaded_as);
	json_address(json, "base", object->start);
	json_word(json, "bias", object->bias);
	json_string(json, "origin", origin_name(linked->origin));
	json_path(json, "parent", linked->parent);
	json_number(json, "namespace", linked->namespace);
	json_boolean(json, "pie", object->image->relocatable);
	json_string(json, "binding", linked_binding(linked));
	json_string(json, "relro", linked_relro(linked));
	json_dynamic_fields(json, linked->dynamic);
	json_slots(json, "got", space, linked, linked->got);
	json_slots(json, "copies", space, linked, linked->copies);
	json_slots(json, "got_constants", space, linked, linked->constants);
	if (choice->sections)
		json_sections(json, space, object);
	if (choice->relocations)
		json_slots(json, "relocations", space, linked, linked->relocations);
	json_end(json);
}

void link_json(struct json *json, const struct linkage *linkage, const struct link_choice *choice)
{
	json_begin_space(json, linkage->space);
	json_begin_array(json, "objects");
	for (unsigned int i = 0; i < choice->objects->len; i++)
		json_linked(json, linkage->space, linked_at(choice->objects, i), choice);
	json_end(json);
	json_end(json);
}
