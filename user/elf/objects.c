// SPDX-License-Identifier: GPL-2.0
#include "elf/objects.h"

#include <elf.h>
#include <errno.h>

/* How far below a changed mapping to look for the first one of its object. */
#define LOOKBACK_REGIONS 16

static bool region_is_named(const struct region *region, const char *prefix)
{
	return region->path && !strncmp(region->path, prefix, strlen(prefix));
}

static enum role file_role(const struct region *region)
{
	const bool nameless = g_str_equal(region->path, "/dev/zero") ||
			      g_str_equal(region->path, "/anon_hugepage");

	if (!(region->flags & VMVIEW_VMA_SHARED))
		return nameless ? ROLE_ANON : ROLE_FILE;
	return nameless || region_is_named(region, "/SYSV") || region_is_named(region, "/memfd:") ||
			       region_is_named(region, "/dev/shm/") ?
		       ROLE_SHARED :
		       ROLE_FILE;
}

/* The role that the kernel's own word gives. */
static enum role plain_role(const struct region *region)
{
	if (!region->path || region_is_named(region, "[anon:"))
		return region_is_accessible(region) ? ROLE_ANON : ROLE_RESERVED;
	if (region_is_named(region, "[anon_shmem:"))
		return ROLE_SHARED;
	if (region->flags & VMVIEW_VMA_FILE)
		return file_role(region);
	if (region_is_named(region, "[heap]"))
		return ROLE_HEAP;
	if (region_is_named(region, "[stack]"))
		return ROLE_STACK;
	if (region_is_named(region, "[vdso]") || region_is_named(region, "[vvar"))
		return ROLE_VDSO;
	return ROLE_KERNEL;
}

static void name_plainly(const struct space *space, struct region *region)
{
	region->object = NULL;
	region_reset(region, plain_role(region), NULL);
	if (region->role == ROLE_STACK)
		region->parts[0].tid = space->process.pid;
}

/*
 * Whether a loader, rather than a plain mmap, may have put this region first. It
 * saves opening every data file. `code` says whether the file is mapped to be run.
 */
static bool may_begin_object(const struct space *space, unsigned int index, bool *code)
{
	const struct region *region = space_region(space, index);
	unsigned int pieces = 0;

	*code = false;
	if (!(region->flags & VMVIEW_VMA_FILE))
		return region_is_named(region, "[vdso]");
	if ((region->flags & (VMVIEW_VMA_SHARED | VMVIEW_VMA_DEVICE)) ||
	    (region->offset && index && region_same_file(region, space_region(space, index - 1))))
		return false;
	for (; index < space->regions->len && pieces < LOOKBACK_REGIONS &&
	       region_same_file(region, space_region(space, index));
	     index++, pieces++)
		*code |= space_region(space, index)->flags & VMVIEW_VMA_EXEC;
	/* A library may have no code. But reading a memfd can swap its pages in, so be sparing. */
	return *code || (pieces > 1 && !(region->flags & VMVIEW_VMA_DELETED) &&
			 space_region(space, index - pieces + 1)->start == region->end);
}

/* Whether each segment that has bytes in the file is mapped where this bias puts it. */
static bool is_loaded(const struct space *space, const struct region *first,
		      const struct image *image, uint64_t bias)
{
	if (bias && !image->relocatable)
		return false;
	array_for_each(const struct segment, segment, image->segments) {
		const uint64_t address = bias + segment->start;
		const struct region *region = space_region_at(space, address);

		/* Some programs move their code to anonymous huge pages. */
		if (!segment->file_size || (region && !region->path))
			continue;
		if (!region || !region_same_file(region, first) ||
		    region->offset + (address - region->start) != segment->offset)
			return false;
		/* One flat mapping of a library holds all its segments, but is only data. */
		if (region == first && (segment->flags & PF_X) && !(first->flags & VMVIEW_VMA_EXEC))
			return false;
	}
	return true;
}

static enum object_kind object_kind(const struct process *process, const struct object *object)
{
	if (process->entry >= object->start && process->entry < object->end)
		return OBJECT_EXECUTABLE;
	return process->interpreter_base == object->start ? OBJECT_INTERPRETER : OBJECT_LIBRARY;
}

static struct object *object_find(struct space *space, unsigned int index, image_finder *find,
				  void *context)
{
	const struct region *region = space_region(space, index);
	g_autoptr(GError) error = NULL;
	struct object object = { .start = region->start, .path = region->path };
	struct range extent;
	bool code;

	if (!may_begin_object(space, index, &code))
		return NULL;
	object.image = find(region, context, &error);
	if (error && (error->code != ENOEXEC ||
		      (code && region->flags == (VMVIEW_VMA_FILE | VMVIEW_VMA_READ))))
		space_note(space, "The parts of %s are unknown: %s.", region->path, error->message);
	if (!object.image || !object.image->spans->len)
		return NULL;
	extent = image_extent(object.image);
	object.bias = region->start - extent.start;
	object.end = object.bias + extent.end;
	object.name = path_last_part(region->path);
	object.kind = OBJECT_VDSO;
	if (region->flags & VMVIEW_VMA_FILE) {
		if (!is_loaded(space, region, object.image, object.bias))
			return NULL;
		object.kind = object_kind(&space->process, &object);
	}
	if (object.image->defect)
		space_note(space, "Sections and symbols of %s are unknown: %s.", region->path,
			   object.image->defect);
	return g_memdup2(&object, sizeof(object));
}

/* `first` is the object's first region. Other mappings may lie in holes between segments. */
static void name_from_object(struct region *region, const struct region *first,
			     struct object *object)
{
	const bool own_file = region_same_file(region, first);

	if (object->kind == OBJECT_VDSO) {
		region->object = region == first ? object : NULL;
		return;
	}
	if (own_file) {
		region->object = object;
		region_reset(region, region_is_accessible(region) ? ROLE_FILE : ROLE_RESERVED,
			     NULL);
	} else if (region->role != ROLE_ANON && region->role != ROLE_HEAP) {
		return;
	}
	array_for_each(const struct span, span, object->image->spans) {
		const struct part part = { .start = object->bias + span->start,
					   .end = object->bias + span->end,
					   .role = span->role };

		if (part.start < region->end && part.end > region->start) {
			region->object = object;
			region_mark(region, &part);
		}
	}
}

/* Frees the objects that overlap the range, and widens it to cover them. */
static unsigned int objects_drop(struct space *space, struct range *range)
{
	unsigned int index = space->objects->len;

	for (; index && space_object(space, index - 1)->end > range->start; index--) {
		const struct object *object = space_object(space, index - 1);

		if (object->start < range->end) {
			range->start = MIN(range->start, object->start);
			range->end = MAX(range->end, object->end);
			g_ptr_array_remove_index(space->objects, index - 1);
		}
	}
	return index;
}

/* Widens a range to all that a change inside it can rename, and frees the objects there. */
static unsigned int range_clear(struct space *space, struct range *range)
{
	/* Take in the neighbours: a change splits regions, and bss follows its file. */
	unsigned int first = space_region_index(space, range->start ? range->start - 1 : 0);
	const struct region *above = space_region_at(space, range->end);

	if (above)
		range->end = above->end;
	for (unsigned int steps = 0;
	     first && first < space->regions->len && steps < LOOKBACK_REGIONS &&
	     region_same_file(space_region(space, first - 1), space_region(space, first));
	     steps++)
		first--;
	for (;;) {
		const unsigned int before = first;

		if (first < space->regions->len)
			range->start = MIN(range->start, space_region(space, first)->start);
		objects_drop(space, range);
		first = space_region_index(space, range->start);
		if (first == before)
			return first;
	}
}

void objects_name(struct space *space, struct range range, image_finder *find, void *context)
{
	const struct region *first = NULL;
	struct object *object = NULL;

	for (unsigned int i = range_clear(space, &range);
	     i < space->regions->len && space_region(space, i)->start < range.end; i++) {
		struct region *region = space_region(space, i);

		name_plainly(space, region);
		if (!object || region->start >= object->end) {
			first = region;
			object = object_find(space, i, find, context);
			if (object) {
				struct range own = { object->start, object->end };

				g_ptr_array_insert(space->objects, (int)objects_drop(space, &own),
						   object);
				range.end = MAX(range.end, own.end);
			}
		}
		if (object)
			name_from_object(region, first, object);
	}
}
