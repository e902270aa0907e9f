// SPDX-License-Identifier: GPL-2.0
/* Each code_*() function both writes and reads its piece, so the two cannot drift apart. */
#include "model/snapshot.h"

/* Each costs far more memory than it takes in the file. */
#define OBJECTS_MAX (1U << 20)

struct codec {
	GByteArray *out; /* NULL when reading */
	const uint8_t *at, *end;
	bool damaged;
};

static void require(struct codec *codec, bool sound)
{
	codec->damaged |= !sound;
}

/* Unsigned LEB128. */
static uint64_t code_number(struct codec *codec, uint64_t value)
{
	uint64_t result = 0;

	if (codec->out) {
		uint8_t bytes[10];
		unsigned int count = 0;

		for (result = value; value > 0x7f; value >>= 7)
			bytes[count++] = (uint8_t)(value | 0x80);
		bytes[count++] = (uint8_t)value;
		g_byte_array_append(codec->out, bytes, count);
		return result;
	}
	for (unsigned int shift = 0; shift < 64 && codec->at < codec->end; shift += 7) {
		result |= (uint64_t)(*codec->at & 0x7f) << shift;
		if (!(*codec->at++ & 0x80))
			return result;
	}
	codec->damaged = true;
	return 0;
}

#define CODE(codec, field) ((field) = (typeof(field))code_number(codec, (uint64_t)(field)))

/* Each field takes a byte or more, so a count cannot ask for much more memory than the file has. */
static unsigned int code_count(struct codec *codec, unsigned int count, size_t fields)
{
	CODE(codec, count);
	require(codec, codec->out || count * fields <= (size_t)(codec->end - codec->at));
	return codec->damaged ? 0 : count;
}

/* The size with the NUL, then the bytes; 0 for no string. What is read points into the file's. */
static void code_bytes(struct codec *codec, const char **text)
{
	const unsigned int size =
		code_count(codec, codec->out && *text ? (unsigned int)strlen(*text) + 1 : 0, 1);

	if (codec->out) {
		g_byte_array_append(codec->out, (const uint8_t *)*text, size);
		return;
	}
	require(codec, !size || !codec->at[size - 1]);
	*text = size && !codec->damaged ? (const char *)codec->at : NULL;
	codec->at += size;
}

static void code_string(struct codec *codec, const char **text)
{
	code_bytes(codec, text);
	if (!codec->out)
		*text = intern(*text);
}

static void code_name(struct codec *codec, const char **text)
{
	code_string(codec, text);
	require(codec, *text);
}

static void code_role(struct codec *codec, enum role *role)
{
	CODE(codec, *role);
	require(codec, *role < ROLE_COUNT);
}

/* Whole pages, as the gap from what came before and a length. */
static void code_pages(struct codec *codec, uint64_t *floor, uint64_t *start, uint64_t *end)
{
	*start = *floor + (code_number(codec, (*start - *floor) >> PAGE_BITS) << PAGE_BITS);
	*end = *start + (code_number(codec, (*end - *start) >> PAGE_BITS) << PAGE_BITS);
	require(codec, *start >= *floor && *end > *start);
	*floor = *end;
}

static void code_array(struct codec *codec, GArray *array, size_t fields)
{
	const unsigned int count = code_count(codec, array->len, fields);

	if (!codec->out && count) {
		g_array_set_size(array, count);
		memset(array->data, 0, (size_t)count * g_array_get_element_size(array));
	}
}

static void code_process(struct codec *codec, struct process *process)
{
	const char *comm = process->comm;

	code_name(codec, &comm);
	if (!codec->out && comm)
		g_strlcpy(process->comm, comm, sizeof(process->comm));
	CODE(codec, process->pid);
	CODE(codec, process->parent);
	CODE(codec, process->uid);
	CODE(codec, process->gid);
	CODE(codec, process->state);
	CODE(codec, process->randomised);
	CODE(codec, process->threads);
	CODE(codec, process->word_size);
	CODE(codec, process->levels);
	CODE(codec, process->start_brk);
	CODE(codec, process->stack_limit);
	CODE(codec, process->table_bytes);
	CODE(codec, process->entry);
	CODE(codec, process->interpreter_base);
	require(codec, (process->word_size == 4 || process->word_size == 8) &&
			       (process->levels == 4 || process->levels == VMVIEW_MAX_LEVELS));
}

static void code_image(struct codec *codec, struct image *image)
{
	CODE(codec, image->word_size);
	CODE(codec, image->relocatable);
	code_array(codec, image->sections, 5);
	array_for_each(struct section, section, image->sections) {
		CODE(codec, section->start);
		CODE(codec, section->end);
		CODE(codec, section->type);
		code_role(codec, &section->role);
		code_name(codec, &section->name);
	}
	code_array(codec, image->symbols, 5);
	array_for_each(struct symbol, symbol, image->symbols) {
		CODE(codec, symbol->start);
		CODE(codec, symbol->size);
		CODE(codec, symbol->type);
		CODE(codec, symbol->rank);
		code_bytes(codec, &symbol->name);
		require(codec, symbol->name);
		if (!codec->out && symbol->name)
			symbol->name = image_keep_name(image, symbol->name, strlen(symbol->name));
	}
}

static void code_objects(struct codec *codec, struct space *space)
{
	const unsigned int count = code_count(codec, space->objects->len, 9);

	require(codec, count <= OBJECTS_MAX);
	for (unsigned int i = 0; i < count && !codec->damaged; i++) {
		struct object *object =
			codec->out ? space_object(space, i) : g_new0(struct object, 1);

		if (!codec->out) {
			g_ptr_array_add(space->objects, object);
			object->image = image_new();
			object->image->symbols = g_array_new(false, false, sizeof(struct symbol));
		}
		CODE(codec, object->start);
		CODE(codec, object->end);
		CODE(codec, object->bias);
		CODE(codec, object->kind);
		require(codec, object->kind <= OBJECT_VDSO &&
				       (!i || space_object(space, i - 1)->start < object->start));
		code_name(codec, &object->path);
		object->name = object->path ? path_last_part(object->path) : NULL;
		code_image(codec, object->image);
	}
}

static void code_usage(struct codec *codec, struct vmview_usage *usage)
{
	CODE(codec, usage->rss);
	CODE(codec, usage->pss);
	CODE(codec, usage->unshared);
	CODE(codec, usage->dirty);
	CODE(codec, usage->referenced);
	CODE(codec, usage->anon);
	CODE(codec, usage->swap);
	CODE(codec, usage->huge);
	CODE(codec, usage->hugetlb);
}

static void code_parts(struct codec *codec, struct region *region)
{
	uint64_t address = region->start;

	region->part_count = code_count(codec, region->part_count, 5);
	if (!codec->out)
		region->parts = g_new0(struct part, region->part_count);
	for (unsigned int i = 0; i < region->part_count; i++) {
		struct part *part = &region->parts[i];

		part->end = address + code_number(codec, part->end - part->start);
		part->start = address;
		address = part->end;
		require(codec, part->end > part->start);
		code_role(codec, &part->role);
		CODE(codec, part->tid);
		CODE(codec, part->guess);
		code_string(codec, &part->name);
	}
	require(codec, address == region->end);
}

static void code_regions(struct codec *codec, struct space *space)
{
	const unsigned int count = code_count(codec, space->regions->len, 21);
	uint64_t floor = 0;

	for (unsigned int i = 0; i < count && !codec->damaged; i++) {
		struct region blank = { 0 }, *region = codec->out ? space_region(space, i) : &blank;
		unsigned int object =
			region->object ? space_object_index(space, region->object) + 1 : 0;

		code_pages(codec, &floor, &region->start, &region->end);
		if (!codec->out)
			region = space_add_region(space, &blank);
		CODE(codec, region->offset);
		CODE(codec, region->inode);
		CODE(codec, region->major);
		CODE(codec, region->minor);
		CODE(codec, region->flags);
		CODE(codec, region->page_shift);
		code_string(codec, &region->path);
		code_usage(codec, &region->usage);
		code_role(codec, &region->role);
		CODE(codec, object);
		require(codec, object <= space->objects->len &&
				       (region->path || !(region->flags & VMVIEW_VMA_FILE)));
		region->object = object && !codec->damaged ? space_object(space, object - 1) : NULL;
		code_parts(codec, region);
	}
}

static void code_runs(struct codec *codec, GArray *runs)
{
	uint64_t floor = 0;

	code_array(codec, runs, 8);
	array_for_each(struct run, run, runs) {
		code_pages(codec, &floor, &run->start, &run->end);
		CODE(codec, run->frame);
		CODE(codec, run->mapcount);
		CODE(codec, run->flags);
		CODE(codec, run->known);
		CODE(codec, run->state);
		CODE(codec, run->page_shift);
		require(codec, run->state <= STATE_UNKNOWN && run->page_shift <= LARGEST_PAGE_BITS);
	}
}

static void code_notes(struct codec *codec, struct space *space)
{
	const unsigned int count = code_count(codec, space->notes->len, 1);

	for (unsigned int i = 0; i < count; i++) {
		const char *note = codec->out ? g_ptr_array_index(space->notes, i) : NULL;

		code_name(codec, &note);
		if (!codec->out && note)
			space_note(space, "%s", note);
	}
}

static void code_space(struct codec *codec, struct space *space)
{
	CODE(codec, space->saved_at);
	code_name(codec, &space->source);
	code_process(codec, &space->process);
	code_notes(codec, space);
	code_objects(codec, space);
	code_regions(codec, space);
	code_runs(codec, space->runs);
}

GByteArray *snapshot_encode(struct space *space)
{
	struct codec codec = { .out = g_byte_array_new() };

	code_space(&codec, space);
	if (!codec.damaged)
		return codec.out;
	g_byte_array_unref(codec.out);
	return NULL;
}

static void object_free_with_image(void *object)
{
	image_free(((struct object *)object)->image);
	g_free(object);
}

struct space *snapshot_decode(const uint8_t *bytes, size_t size)
{
	struct codec codec = { .at = bytes, .end = bytes + size };
	AUTO(space) space = space_new();

	g_ptr_array_set_free_func(space->objects, object_free_with_image);
	code_space(&codec, space);
	return codec.damaged || codec.at != codec.end ? NULL : g_steal_pointer(&space);
}
