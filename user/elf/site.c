// SPDX-License-Identifier: GPL-2.0
#include "elf/site.h"

#include "elf/cfi.h"
#include "elf/demangle.h"
#include "elf/place.h"
#include "elf/symbols.h"
#include "model/ration.h"

#define WRAPPER_FRAMES_MAX 10

/* What is known of one image's code. */
struct code {
	GHashTable *sites; /* by offset */
	bool has_lines;
};

struct sites {
	enum site_lines lines;
	GHashTable *by_image;
	/* A large array takes its faults in a row, and interning takes a lock. */
	const struct symbol *last_symbol;
	const char *last_name;
};

static void code_free(void *data)
{
	struct code *code = data;

	g_hash_table_unref(code->sites);
	g_free(code);
}

struct sites *sites_new(enum site_lines lines)
{
	struct sites *sites = g_new(struct sites, 1);

	*sites = (struct sites){ .lines = lines,
				 .by_image = g_hash_table_new_full(NULL, NULL, NULL, code_free) };
	return sites;
}

void sites_free(struct sites *sites)
{
	g_hash_table_unref(sites->by_image);
	g_free(sites);
}

void sites_forget(struct sites *sites, const struct image *image)
{
	g_hash_table_remove(sites->by_image, image);
	sites->last_symbol = NULL;
}

static struct code *code_of(struct sites *sites, const struct object *object)
{
	struct code *code = g_hash_table_lookup(sites->by_image, object->image);

	if (code)
		return code;
	code = g_new0(struct code, 1);
	code->sites = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
	code->has_lines =
		sites->lines &&
		debuginfo_in_reach(object, sites->lines == LINES_ALL ? DEBUG_ALL : DEBUG_NEAR);
	g_hash_table_insert(sites->by_image, object->image, code);
	return code;
}

static const struct site *code_site(struct code *code, struct image *image, uint64_t offset)
{
	struct site *site = g_hash_table_lookup(code->sites, &offset);
	const struct symbol *symbol;

	if (site)
		return site;
	symbol = image_symbol_at(symbols_load(image), offset);
	site = g_new0(struct site, 1);
	site->offset = offset;
	site->function = symbol ? ration_name(demangle(symbol->name)) : NULL;
	if (code->has_lines) {
		const struct source_line line = debuginfo_line_at(image, offset);

		site->file = ration_name(line.file);
		site->line = (uint32_t)line.line;
	}
	g_hash_table_insert(code->sites, &site->offset, site);
	return site;
}

static const struct object *object_at(const struct space *space, uint64_t address)
{
	const struct region *region = space_region_at(space, address);

	return region ? region->object : NULL;
}

void site_name(struct sites *sites, const struct space *space, uint64_t ip, struct site *site)
{
	const struct region *region = space_region_at(space, ip);
	const struct object *object = region ? region->object : NULL;

	if (object) {
		*site = *code_site(code_of(sites, object), object->image, ip - object->bias);
		site->object = object->path;
	} else if (region && region->path) {
		*site = (struct site){ .offset = ip - region->start + region->offset,
				       .object = region->path };
	} else {
		*site = (struct site){ 0 };
	}
	site->ip = ip;
}

/* A 32-bit libc makes its calls through the vDSO, which has pushed three registers by then. */
static uint64_t vsyscall_skip(const struct space *space, const GByteArray *stack, uint64_t *ip)
{
	const struct region *region = space_region_at(space, *ip);
	uint32_t frame[4];

	if (space->process.word_size != 4 || !region || region->role != ROLE_VDSO ||
	    stack->len < sizeof(frame))
		return 0;
	memcpy(frame, stack->data, sizeof(frame));
	*ip = frame[3] - 1;
	return sizeof(frame);
}

static bool is_allocator(const char *function)
{
	return function && (strstr(function, "malloc") || strstr(function, "calloc") ||
			    strstr(function, "realloc") || strstr(function, "memalign"));
}

bool site_name_caller(struct sites *sites, const struct space *space, uint64_t ip,
		      const GByteArray *stack, struct site *site)
{
	uint64_t depth = vsyscall_skip(space, stack, &ip);
	const struct object *wrapper = object_at(space, ip), *object = wrapper;
	bool in_malloc = false;

	*site = (struct site){ .ip = UNKNOWN };
	/* In the executable, nothing tells a wrapper from the program's own code. */
	if (!wrapper || wrapper->kind == OBJECT_EXECUTABLE)
		return false;
	for (int frames = 0; frames < WRAPPER_FRAMES_MAX && object == wrapper; frames++) {
		const uint64_t size = cfi_frame_size(object, ip);
		const unsigned int word = object->image->word_size;

		if (size < word || size > stack->len - depth)
			break;
		depth += size;
		ip = 0;
		memcpy(&ip, stack->data + depth - word, word);
		/* The return address may be the start of the next line, or function. */
		object = object_at(space, --ip);
		if (object)
			site_name(sites, space, ip, site);
		in_malloc |= object == wrapper && wrapper->kind == OBJECT_LIBRARY &&
			     is_allocator(site->function);
	}
	return in_malloc;
}

const char *site_word(const struct site *site)
{
	g_autofree char *word = NULL;

	if (site->function || !site->object)
		return site->function;
	word = g_strdup_printf("%s+0x%" PRIx64, path_last_part(site->object), site->offset);
	return ration_name(word);
}

void label_name(struct sites *sites, const struct space *space, uint64_t address,
		struct label *label)
{
	const struct place place = place_at(space, address);

	*label = (struct label){ .role = place.role, .tid = place.part ? place.part->tid : 0 };
	if (place.object)
		label->object = place.object->path;
	else if (place.region && place.role != ROLE_HEAP && place.role != ROLE_STACK)
		label->object = place.region->path;
	if (place.section)
		label->section = place.section->name;
	if (place.symbol) {
		if (place.symbol != sites->last_symbol)
			sites->last_name = ration_name(demangle(place.symbol->name));
		sites->last_symbol = place.symbol;
		label->symbol = sites->last_name;
		label->symbol_offset = place.symbol_offset;
	}
}
