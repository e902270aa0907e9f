// SPDX-License-Identifier: GPL-2.0
#include "model/space.h"

/* A process can map any number of unreadable files; a screen has room for a few remarks. */
#define NOTES_MAX 8

static void region_free(void *data)
{
	struct region *region = data;

	g_free(region->parts);
	g_free(region);
}

struct space *space_new(void)
{
	struct space *space = g_new0(struct space, 1);

	space->regions = g_ptr_array_new_with_free_func(region_free);
	space->objects = g_ptr_array_new_with_free_func(g_free);
	space->runs = g_array_new(false, false, sizeof(struct run));
	space->notes = g_ptr_array_new_with_free_func(g_free);
	return space;
}

void space_free(struct space *space)
{
	g_ptr_array_unref(space->regions);
	g_ptr_array_unref(space->objects);
	g_array_unref(space->runs);
	g_ptr_array_unref(space->notes);
	g_free(space);
}

unsigned int space_region_index(const struct space *space, uint64_t address)
{
	unsigned int low = 0, high = space->regions->len;

	/* Sources add regions in ascending order. */
	if (high && space_region(space, high - 1)->end <= address)
		return high;
	while (low < high) {
		const unsigned int middle = low + (high - low) / 2;

		if (space_region(space, middle)->end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct region *space_add_region(struct space *space, const struct region *region)
{
	struct region *copy = g_new(struct region, 1);

	*copy = *region;
	copy->role = ROLE_ANON;
	copy->part_count = 0;
	copy->parts = NULL;
	copy->object = NULL;
	g_ptr_array_insert(space->regions, (int)space_region_index(space, copy->start), copy);
	return copy;
}

struct region *space_region_at(const struct space *space, uint64_t address)
{
	const unsigned int index = space_region_index(space, address);

	if (index == space->regions->len || space_region(space, index)->start > address)
		return NULL;
	return space_region(space, index);
}

static int objects_compare(const void *first, const void *second)
{
	return ranges_compare(*(void *const *)first, *(void *const *)second);
}

unsigned int space_object_index(const struct space *space, const struct object *object)
{
	void *const *found = bsearch(&object, space->objects->pdata, space->objects->len,
				     sizeof(void *), objects_compare);

	return found ? (unsigned int)(found - space->objects->pdata) : 0;
}

const struct object *space_executable(const struct space *space)
{
	for (unsigned int i = 0; i < space->objects->len; i++)
		if (space_object(space, i)->kind == OBJECT_EXECUTABLE)
			return space_object(space, i);
	return NULL;
}

void usage_add(struct vmview_usage *sum, const struct vmview_usage *usage)
{
	sum->rss = figure_add(sum->rss, usage->rss);
	sum->pss = figure_add(sum->pss, usage->pss);
	sum->unshared = figure_add(sum->unshared, usage->unshared);
	sum->dirty = figure_add(sum->dirty, usage->dirty);
	sum->referenced = figure_add(sum->referenced, usage->referenced);
	sum->anon = figure_add(sum->anon, usage->anon);
	sum->swap = figure_add(sum->swap, usage->swap);
	sum->huge = figure_add(sum->huge, usage->huge);
	sum->hugetlb = figure_add(sum->hugetlb, usage->hugetlb);
}

struct vmview_usage space_usage(const struct space *space)
{
	struct vmview_usage sum = { 0 };

	for (unsigned int i = 0; i < space->regions->len; i++)
		usage_add(&sum, &space_region(space, i)->usage);
	return sum;
}

uint64_t space_size(const struct space *space)
{
	uint64_t size = 0;

	for (unsigned int i = 0; i < space->regions->len; i++)
		size += space_region(space, i)->end - space_region(space, i)->start;
	return size;
}

void space_note(struct space *space, const char *format, ...)
{
	g_autofree char *note = NULL;
	va_list args;

	if (space->notes->len > NOTES_MAX)
		return;
	va_start(args, format);
	note = g_strdup_vprintf(format, args);
	va_end(args);
	if (g_ptr_array_find_with_equal_func(space->notes, note, g_str_equal, NULL))
		return;
	g_ptr_array_add(space->notes, space->notes->len == NOTES_MAX ?
					      g_strdup("Further remarks are left out.") :
					      g_steal_pointer(&note));
}

void space_adopt_notes(struct space *space, const struct space *other)
{
	for (unsigned int i = 0; i < other->notes->len; i++)
		space_note(space, "%s", (const char *)g_ptr_array_index(other->notes, i));
}

void region_reset(struct region *region, enum role role, const char *name)
{
	region->parts = g_renew(struct part, region->parts, 1);
	region->parts[0] = (struct part){
		.start = region->start, .end = region->end, .role = role, .name = name
	};
	region->part_count = 1;
	region->role = role;
}

static unsigned int region_part_index(const struct region *region, uint64_t address)
{
	return ranges_first_above(region->parts, region->part_count, sizeof(struct part), address);
}

const struct part *region_part_at(const struct region *region, uint64_t address)
{
	const unsigned int index = region_part_index(region, address);

	return index < region->part_count && address >= region->start ? &region->parts[index] :
									NULL;
}

/* A segment goes by its most telling part (code before constants); others by their bulk. */
static enum role region_main_role(const struct region *region)
{
	static const enum role telling[] = { ROLE_TEXT, ROLE_DATA, ROLE_RELRO, ROLE_RODATA };
	uint64_t bytes[ROLE_COUNT] = { 0 };
	enum role largest = 0;

	for (unsigned int i = 0; i < region->part_count; i++)
		bytes[region->parts[i].role] += region->parts[i].end - region->parts[i].start;
	for (size_t i = 0; i < G_N_ELEMENTS(telling); i++)
		if (bytes[telling[i]])
			return telling[i];
	for (enum role role = 0; role < ROLE_COUNT; role++)
		if (bytes[role] > bytes[largest])
			largest = role;
	return largest;
}

void region_mark(struct region *region, const struct part *part)
{
	const uint64_t start = MAX(part->start, region->start), end = MIN(part->end, region->end);
	unsigned int first, last, after, count = 0;
	struct part pieces[3];

	if (start >= end)
		return;
	first = region_part_index(region, start);
	last = region_part_index(region, end - 1);
	after = region->part_count - last - 1;
	if (region->parts[first].start < start) {
		pieces[count] = region->parts[first];
		pieces[count++].end = start;
	}
	pieces[count] = *part;
	pieces[count].start = start;
	pieces[count++].end = end;
	if (region->parts[last].end > end) {
		pieces[count] = region->parts[last];
		pieces[count++].start = end;
	}
	region->parts = g_renew(struct part, region->parts, region->part_count + 2);
	memmove(&region->parts[first + count], &region->parts[last + 1], after * sizeof(*part));
	memcpy(&region->parts[first], pieces, count * sizeof(*part));
	region->part_count = first + count + after;
	region->role = region_main_role(region);
}

const char *region_perms(const struct region *region)
{
	static const char *const perms[] = { "---p", "r--p", "-w-p", "rw-p", "--xp", "r-xp",
					     "-wxp", "rwxp", "---s", "r--s", "-w-s", "rw-s",
					     "--xs", "r-xs", "-wxs", "rwxs" };

	return perms[region->flags &
		     (VMVIEW_VMA_READ | VMVIEW_VMA_WRITE | VMVIEW_VMA_EXEC | VMVIEW_VMA_SHARED)];
}

bool region_same_file(const struct region *a, const struct region *b)
{
	return (a->flags & b->flags & VMVIEW_VMA_FILE) && a->inode == b->inode &&
	       a->major == b->major && a->minor == b->minor;
}

const char *path_last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash[1] ? slash + 1 : path;
}
