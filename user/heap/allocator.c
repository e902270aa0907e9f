// SPDX-License-Identifier: GPL-2.0
#include "heap/allocator.h"

#include "elf/dynamic.h"
#include "elf/symbols.h"
#include "model/pages.h"

/* The releases 2.N whose layout is known. */
#define OLDEST_RELEASE 35
#define NEWEST_RELEASE 41

/* What follows this text among an object's constants, up to 15 bytes; NULL if it is not there. */
static char *constant_after(const struct object *object, const char *text)
{
	const struct section *section = image_section_named(object->image, ".rodata");
	const struct dynamic *file = section ? dynamic_load(object->image) : NULL;
	const Elf_Data *data =
		file ? dynamic_file_bytes(file, section->start, section->end - section->start,
					  ELF_T_BYTE) :
		       NULL;
	const char *found = data ? memmem(data->d_buf, data->d_size, text, strlen(text)) : NULL;

	if (!found)
		return NULL;
	found += strlen(text);
	return g_strndup(found, MIN(15, data->d_size - (size_t)(found - (char *)data->d_buf)));
}

/* Only the shared library says which it is. 0 if unknown. */
static unsigned long glibc_release(const struct object *libc)
{
	g_autofree char *minor = libc->kind == OBJECT_EXECUTABLE ?
					 NULL :
					 constant_after(libc, " release version 2.");

	return minor ? strtoul(minor, NULL, 10) : 0;
}

static bool is_glibc(const struct object *object)
{
	g_autofree char *message = object && object->kind == OBJECT_EXECUTABLE ?
					   constant_after(object, "malloc(): corrupted top") :
					   NULL;

	return object && (object->kind != OBJECT_EXECUTABLE || message);
}

/* An object other than glibc's own that offers malloc to the others. */
static const struct object *find_rival(const struct space *space, const struct object *libc)
{
	const struct wanted malloc = dynamic_want("malloc", NULL);
	struct dynamic_symbol found;

	for (unsigned int i = 0; i < space->objects->len; i++) {
		const struct object *object = space_object(space, i);

		if (object != libc && !g_str_has_prefix(object->name, "ld-linux") &&
		    dynamic_find(dynamic_load(object->image), &malloc, &found))
			return object;
	}
	return NULL;
}

/* By a symbol that only it has; NULL if none gives it away. */
static const char *maker_of(const struct object *object)
{
	static const struct {
		const char *symbol, *maker;
	} signs[] = {
		{ "mallctl", "jemalloc" },   { "tc_malloc", "tcmalloc" },
		{ "mi_malloc", "mimalloc" }, { "__asan_init", "AddressSanitizer" },
		{ "__init_libc", "musl" },   { "_dlstart", "musl" },
	};

	if (image_section_named(object->image, ".go.buildinfo"))
		return "Go";
	for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
		if (image_symbol_named(symbols_load(object->image), signs[i].symbol))
			return signs[i].maker;
	return NULL;
}

static void refuse_other(struct heap *heap, const struct object *object)
{
	const char *maker = object ? maker_of(object) : NULL;

	g_clear_pointer(&heap->version, g_free);
	if (maker) {
		heap->allocator = g_strdup(maker);
		heap->refusal =
			g_strdup_printf("The allocator is %s's, in %s. Only glibc's is decoded.",
					maker, object->name);
	} else if (object && object->kind != OBJECT_EXECUTABLE) {
		heap->allocator = g_strdup(object->name);
		heap->refusal = g_strdup_printf("malloc comes from %s. Only glibc's is decoded.",
						object->name);
	} else {
		heap->refusal =
			g_strdup("The allocator, if there is one, is the program's own and is "
				 "unknown. Only glibc's is decoded.");
	}
}

static const char *why_not_found(const struct peek *peek, const struct space *space,
				 const struct object *libc)
{
	struct page_cursor cursor = pages_begin(space, object_data(libc));
	struct run run;
	uint64_t word;

	while (pages_next(&cursor, &run)) {
		if (run.state == VMVIEW_STATE_SWAP)
			return "malloc's state is in swap, and reading it would bring it back";
		if (run.state == VMVIEW_STATE_ANON && !peek_words(peek, run.start, &word, 1))
			return "the process's memory may not be read (run with sudo)";
	}
	return "its layout does not check out: the release is unknown, or its state is corrupt";
}

static void refuse_glibc(struct heap *heap, const char *why)
{
	heap->refusal = g_strdup_printf("The allocator is glibc%s%s's, and is not decoded: %s.",
					heap->version ? " " : "", heap->version ?: "", why);
}

/* mallopt() or mallinfo() sets the main arena up, but gives it no memory. */
static bool is_empty(const struct glibc *glibc)
{
	return glibc->arenas->len == 1 && !glibc->mapped_bytes && !glibc->lost_arena &&
	       !g_array_index(glibc->arenas, struct arena, 0).state.system;
}

void allocator_identify(const struct peek *peek, struct space *space, struct heap *heap)
{
	const struct object *libc = glibc_object(space), *rival = find_rival(space, libc);
	const unsigned long release = libc ? glibc_release(libc) : 0;
	const bool known = !release || (release >= OLDEST_RELEASE && release <= NEWEST_RELEASE);
	bool empty;

	heap->version = release ? g_strdup_printf("2.%lu", release) : NULL;
	heap->glibc = known ? glibc_find(peek, space) : NULL;
	empty = heap->glibc && is_empty(heap->glibc);
	if (empty)
		g_clear_pointer(&heap->glibc, glibc_free);
	heap->status = heap->glibc ? HEAP_SOUND : HEAP_UNDECODED;
	if (!heap->glibc && (rival || !is_glibc(libc))) {
		refuse_other(heap, rival ?: space_executable(space));
		return;
	}
	heap->allocator = g_strdup("glibc");
	if (heap->glibc && rival) {
		space_note(space,
			   "%s has a malloc too. What it does not pass on to glibc's is not shown.",
			   rival->name);
	} else if (!known) {
		refuse_glibc(heap, "the layouts known are those of 2." G_STRINGIFY(
					   OLDEST_RELEASE) " to 2." G_STRINGIFY(NEWEST_RELEASE));
	} else if (empty || (!heap->glibc && glibc_is_unused(peek, space))) {
		heap->status = HEAP_UNUSED;
		heap->refusal =
			g_strdup("There is no heap yet: the first call of malloc makes it.");
	} else if (!heap->glibc) {
		refuse_glibc(heap, why_not_found(peek, space, libc));
	}
}
