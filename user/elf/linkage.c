// SPDX-License-Identifier: GPL-2.0
#include "elf/linkage.h"

#include "elf/loader_list.h"
#include "elf/relocations.h"

/* NULL if the page is not in RAM. */
static const uint8_t *page_at(struct linkage *linkage, uint64_t address)
{
	const uint64_t start = page_down(address);
	const struct region *region;
	void *page;

	if (g_hash_table_lookup_extended(linkage->pages, (void *)start, NULL, &page))
		return page;
	region = space_region_at(linkage->space, start);
	if (!region || (region->flags & VMVIEW_VMA_DEVICE))
		return NULL;
	page = g_malloc(PAGE_BYTES);
	if (linkage->read(linkage->context, start, page, PAGE_BYTES) < PAGE_BYTES) {
		g_clear_pointer(&page, g_free);
		linkage->missed =
			range_hull(linkage->missed, (struct range){ start, start + PAGE_BYTES });
	}
	g_hash_table_insert(linkage->pages, (void *)start, page);
	return page;
}

static size_t read_pages(void *linkage, uint64_t address, void *buffer, size_t size)
{
	size_t done = 0;

	for (const uint8_t *page; done < size && (page = page_at(linkage, address + done));) {
		const size_t offset = (address + done) % PAGE_BYTES;
		const size_t count = MIN(size - done, PAGE_BYTES - offset);

		memcpy((char *)buffer + done, page + offset, count);
		done += count;
	}
	return done;
}

bool linkage_read(struct linkage *linkage, uint64_t address, unsigned int size, uint64_t *value)
{
	*value = 0;
	return read_pages(linkage, address, value, size) == size;
}

/* A byte at a time, so that no page is asked for but those of the text. */
static char *read_path(struct linkage *linkage, uint64_t address)
{
	char path[PATH_MAX];

	for (size_t i = 0; i < sizeof(path) && read_pages(linkage, address + i, path + i, 1); i++)
		if (!path[i])
			return i ? g_strdup(path) : NULL;
	return NULL;
}

struct linked *linkage_holder(const struct linkage *linkage, uint64_t address)
{
	const struct region *region = space_region_at(linkage->space, address);
	const struct object *object = region ? region->object : NULL;

	return object && address >= object->start && address < object->end ?
		       g_hash_table_lookup(linkage->by_object, object) :
		       NULL;
}

static void enlist(struct linkage *linkage, struct linked *linked)
{
	linked->index = linkage->objects->len;
	g_ptr_array_add(linkage->objects, linked);
}

/* Returns whether the loader's list is whole. */
static bool enlist_listed(struct linkage *linkage)
{
	g_autoptr(GArray) entries = g_array_new(false, false, sizeof(struct loader_entry));
	const bool whole = loader_list_read(linkage->space, read_pages, linkage, entries);

	array_for_each(const struct loader_entry, entry, entries) {
		struct linked *linked = linkage_holder(linkage, entry->dynamic);

		if (!linked || linked->listed)
			continue;
		linked->listed = true;
		linked->namespace = entry->namespace;
		linked->loaded_as = read_path(linkage, entry->path);
		enlist(linkage, linked);
	}
	return whole;
}

static bool has_libraries(const struct space *space)
{
	for (unsigned int i = 0; i < space->objects->len; i++)
		if (space_object(space, i)->kind == OBJECT_LIBRARY)
			return true;
	return false;
}

static void order_objects(struct linkage *linkage)
{
	struct space *space = linkage->space;
	struct linked *program = g_hash_table_lookup(linkage->by_object, space_executable(space));

	/* With no more than a loader or a vDSO beside the program, there is nothing to guess. */
	if (!enlist_listed(linkage) && has_libraries(space))
		space_note(space,
			   "The loader's list of objects is swapped out, unreadable or damaged, so "
			   "their order is a guess, and dlopen cannot be told from LD_PRELOAD.");
	if (program && !linkage->objects->len)
		enlist(linkage, program);
	/* mmap hands out addresses from the top. */
	for (unsigned int i = space->objects->len; i--;) {
		struct linked *linked =
			g_hash_table_lookup(linkage->by_object, space_object(space, i));

		if (linked->index == UINT_MAX)
			enlist(linkage, linked);
	}
}

static void offer_name(GHashTable *names, struct linked *linked, const char *name)
{
	if (name && !g_hash_table_contains(names, name))
		g_hash_table_insert(names, (void *)name, linked);
}

/* The loader takes an object that it already has if any of its names fits. */
static GHashTable *index_names(const struct linkage *linkage, unsigned int namespace)
{
	GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);

	for (unsigned int i = 0; i < linkage->objects->len; i++) {
		struct linked *linked = linked_at(linkage->objects, i);

		if (linked->namespace != namespace && linked->object->kind != OBJECT_INTERPRETER)
			continue;
		offer_name(names, linked, linked->name);
		offer_name(names, linked, linked->object->name);
		offer_name(names, linked, linked->loaded_as);
		if (linked->loaded_as)
			offer_name(names, linked, path_last_part(linked->loaded_as));
	}
	return names;
}

static void connect_needed(const struct linkage *linkage, unsigned int namespace)
{
	g_autoptr(GHashTable) names = index_names(linkage, namespace);

	for (unsigned int i = 0; i < linkage->objects->len; i++) {
		struct linked *linked = linked_at(linkage->objects, i);

		if (!linked->dynamic || linked->namespace != namespace)
			continue;
		for (unsigned int n = 0; n < linked->dynamic->needed->len; n++) {
			void *needed =
				g_hash_table_lookup(names, linked->dynamic->needed->pdata[n]);

			if (needed)
				g_ptr_array_add(linked->needed, needed);
		}
	}
}

const GPtrArray *linkage_scope(struct linked *linked)
{
	g_autoptr(GHashTable) seen = NULL;

	if (linked->scope)
		return linked->scope;
	seen = g_hash_table_new(NULL, NULL);
	linked->scope = g_ptr_array_new();
	g_ptr_array_add(linked->scope, linked);
	g_hash_table_add(seen, linked);
	for (unsigned int i = 0; i < linked->scope->len; i++) {
		const GPtrArray *needed = linked_at(linked->scope, i)->needed;

		for (unsigned int n = 0; n < needed->len; n++)
			if (g_hash_table_add(seen, needed->pdata[n]))
				g_ptr_array_add(linked->scope, needed->pdata[n]);
	}
	return linked->scope;
}

/* Gives a parent to all that the root brought in, and returns the last index among them. */
static unsigned int adopt_needed(struct linked *root)
{
	const GPtrArray *scope = linkage_scope(root);
	unsigned int last = 0;

	for (unsigned int i = 0; i < scope->len; i++) {
		struct linked *parent = linked_at(scope, i);

		last = MAX(last, parent->index);
		for (unsigned int n = 0; n < parent->needed->len; n++) {
			struct linked *child = linked_at(parent->needed, n);

			if (!child->parent && child->index) {
				child->parent = parent;
				child->origin = ORIGIN_NEEDED;
			}
		}
	}
	return last;
}

/* What nothing needs was preloaded if it came before the last of the start-up objects. */
static void find_origins(struct linkage *linkage)
{
	struct linked *program = linked_at(linkage->objects, 0);
	unsigned int last_at_start;

	for (unsigned int i = 1; i < linkage->objects->len; i++) {
		struct linked *linked = linked_at(linkage->objects, i);

		if (linked->object->kind != OBJECT_LIBRARY) {
			linked->parent = program;
			linked->origin = linked->object->kind == OBJECT_VDSO ? ORIGIN_VDSO :
									       ORIGIN_INTERPRETER;
		}
	}
	if (program->listed || program->object->kind == OBJECT_EXECUTABLE)
		program->origin = ORIGIN_EXECUTABLE;
	last_at_start = adopt_needed(program);
	for (unsigned int i = 0; i < linkage->objects->len; i++) {
		struct linked *linked = linked_at(linkage->objects, i);

		if (i && !linked->parent) {
			unsigned int last;

			linked->parent = program;
			last = adopt_needed(linked);
			if (linked->listed)
				linked->origin = i < last_at_start ? ORIGIN_PRELOAD : ORIGIN_DLOPEN;
			if (linked->origin == ORIGIN_PRELOAD)
				last_at_start = MAX(last_at_start, last);
		}
		if (i <= last_at_start && linked->origin != ORIGIN_VDSO)
			g_ptr_array_add(linkage->global, linked);
	}
}

/* LD_BIND_NOW, RTLD_NOW and musl overrule the file: they fill slots, and leave no resolver. */
static bool was_loaded_lazily(struct linkage *linkage, const struct linked *linked)
{
	const struct object *object = linked->object;
	const uint64_t resolver_slot = relocation_resolver_slot(object->image);
	const unsigned int size = object->image->word_size;
	uint64_t resolver, value;
	struct lazy_slot first;

	if (linked->dynamic->bind_now)
		return false;
	if (!resolver_slot || !relocation_lazy_slot(object->image, 0, &first) ||
	    !linkage_read(linkage, object->bias + resolver_slot, size, &resolver) ||
	    !linkage_read(linkage, object->bias + first.address, size, &value))
		return true;
	return resolver || value == dynamic_file_word(linked->dynamic, first.address, size);
}

static struct linked *linked_new(struct linkage *linkage, const struct object *object)
{
	struct linked *linked = g_new0(struct linked, 1);

	linked->object = object;
	linked->index = UINT_MAX;
	linked->needed = g_ptr_array_new();
	linked->dynamic = dynamic_load(object->image);
	/* Without the file there is at most its first page, which is no ground for a table. */
	if (linked->dynamic && object->image->defect &&
	    (linked->dynamic->defect || !linked->dynamic->start))
		linked->dynamic = NULL;
	linked->name = (linked->dynamic ? linked->dynamic->soname : NULL) ?: object->name;
	linked->lazy = linked->dynamic && was_loaded_lazily(linkage, linked);
	return linked;
}

static void linked_free(void *data)
{
	struct linked *linked = data;

	g_clear_pointer(&linked->got, g_array_unref);
	g_clear_pointer(&linked->copies, g_array_unref);
	g_clear_pointer(&linked->constants, g_array_unref);
	g_clear_pointer(&linked->relocations, g_array_unref);
	g_clear_pointer(&linked->scope, g_ptr_array_unref);
	g_ptr_array_unref(linked->needed);
	g_free(linked->loaded_as);
	g_free(linked);
}

struct linkage *linkage_new(struct space *space, memory_reader *read, void *context)
{
	struct linkage *linkage = g_new(struct linkage, 1);
	unsigned int namespaces = 0;

	*linkage = (struct linkage){
		.space = space,
		.objects = g_ptr_array_new(),
		.global = g_ptr_array_new(),
		.by_object = g_hash_table_new_full(NULL, NULL, NULL, linked_free),
		.missed = RANGE_NONE,
		.read = read,
		.context = context,
		.pages = g_hash_table_new_full(NULL, NULL, NULL, g_free),
	};
	for (unsigned int i = 0; i < space->objects->len; i++)
		g_hash_table_insert(linkage->by_object, space_object(space, i),
				    linked_new(linkage, space_object(space, i)));
	order_objects(linkage);
	for (unsigned int i = 0; i < linkage->objects->len; i++)
		namespaces = MAX(namespaces, linked_at(linkage->objects, i)->namespace + 1);
	for (unsigned int namespace = 0; namespace < namespaces; namespace ++)
		connect_needed(linkage, namespace);
	if (linkage->objects->len)
		find_origins(linkage);
	return linkage;
}

void linkage_free(struct linkage *linkage)
{
	g_ptr_array_unref(linkage->objects);
	g_ptr_array_unref(linkage->global);
	g_hash_table_unref(linkage->by_object);
	g_hash_table_unref(linkage->pages);
	g_free(linkage);
}

const char *origin_name(enum origin origin)
{
	static const char *const names[] = {
		[ORIGIN_EXECUTABLE] = "executable",
		[ORIGIN_INTERPRETER] = "interpreter",
		[ORIGIN_VDSO] = "vdso",
		[ORIGIN_NEEDED] = "needed",
		[ORIGIN_PRELOAD] = "preload",
		[ORIGIN_DLOPEN] = "dlopen",
	};

	return names[origin];
}

const char *linked_binding(const struct linked *linked)
{
	if (!linked->dynamic || !linked->dynamic->start || linked->origin == ORIGIN_VDSO ||
	    (!linked->index && !linked->dynamic->needed->len))
		return NULL;
	return linked->lazy ? "lazy" : "now";
}

const char *linked_relro(const struct linked *linked)
{
	const struct range relro = linked->object->image->relro;

	if (relro.start == relro.end)
		return "none";
	if (!linked->dynamic)
		return NULL;
	return linked->dynamic->bind_now ? "full" : "partial";
}
