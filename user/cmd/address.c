// SPDX-License-Identifier: GPL-2.0
#include "cmd/address.h"

#include <elf.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/command.h"
#include "cmd/naming.h"
#include "elf/demangle.h"
#include "elf/symbols.h"
#include "heap/tls.h"
#include "model/pages.h"
#include "model/touch.h"
#include "source/mapped_file.h"

/* What was typed. For a thread-local symbol, `address` is only the offset. */
struct spelling {
	uint64_t address;
	const struct object *object;
	const struct symbol *thread_local;
};

/* "ns::f" and "ns::f(int)" both fit _ZN2ns1fEi. Only likely symbols are demangled. */
static bool cxx_name_fits(const char *symbol, const char *name, const char *word)
{
	const char *plain;

	if (!g_str_has_prefix(symbol, "_Z") || !strstr(symbol, word) || strchr(symbol, '.'))
		return false;
	plain = demangle(symbol);
	if (!g_str_has_prefix(plain, name))
		return false;
	plain += strlen(name);
	return !*plain || (strchr("([", *plain) && !strstr(plain, ")::"));
}

static const struct symbol *find_cxx_symbol(const struct space *space, const char *name,
					    const struct object **object, GError **error)
{
	g_autofree char *head = g_strndup(name, strcspn(name, "(<"));
	const char *colon = strrchr(head, ':'), *word = colon ? colon + 1 : head;
	const struct symbol *found = NULL;

	for (unsigned int i = 0; *word && !found && i < space->objects->len; i++) {
		*object = space_object(space, i);
		array_for_each(const struct symbol, symbol,
			       symbols_load((*object)->image)->symbols) {
			if (!cxx_name_fits(symbol->name, name, word))
				continue;
			if (found && found->start != symbol->start) {
				fail(error, EINVAL, "'%s' is ambiguous: it fits %s and %s", name,
				     demangle(found->name), demangle(symbol->name));
				return NULL;
			}
			found = symbol;
		}
	}
	if (!found)
		fail(error, ENOENT,
		     "'%s' is no hexadecimal address, nor a symbol of process %d (stripped files keep few)",
		     name, space->process.pid);
	return found;
}

static bool resolve_name(const struct space *space, const char *name, struct spelling *spelling,
			 GError **error)
{
	const struct symbol *symbol =
		g_ascii_isdigit(*name) ? NULL : place_find_symbol(space, name, &spelling->object);

	if (!symbol && parse_address(name, &spelling->address))
		return true;
	symbol = symbol ?: find_cxx_symbol(space, name, &spelling->object, error);
	if (!symbol)
		return false;
	if (symbol->type == STT_TLS)
		spelling->thread_local = symbol;
	else
		spelling->address = spelling->object->bias + symbol->start;
	return true;
}

static bool resolve_text(const struct space *space, const char *text, struct spelling *spelling,
			 GError **error)
{
	g_autofree char *name = g_strstrip(g_strdup(text));
	char *plus = strrchr(name, '+');
	uint64_t offset = 0;

	*spelling = (struct spelling){ 0 };
	if (plus) {
		*plus++ = '\0';
		if (!g_ascii_string_to_unsigned(plus, 10, 0, UINT64_MAX, &offset, NULL) &&
		    (g_ascii_strncasecmp(plus, "0x", 2) || !parse_address(plus, &offset)))
			return fail(error, EINVAL, "in '%s', the offset is not a number", text);
	}
	if (!resolve_name(space, name, spelling, error))
		return false;
	spelling->address += offset;
	return true;
}

static bool is_one_address(const struct spelling *spelling, GError **error)
{
	return !spelling->thread_local ||
	       fail(error, EINVAL,
		    "'%s' is thread-local: each thread has it at an address of its own",
		    spelling->thread_local->name);
}

bool address_resolve(const struct space *space, const char *text, uint64_t *address, GError **error)
{
	struct spelling spelling;

	if (!resolve_text(space, text, &spelling, error) || !is_one_address(&spelling, error))
		return false;
	*address = spelling.address;
	return true;
}

static void add_copies(struct target *target, const struct space *space,
		       const struct spelling *spelling, GArray *places, GError **error)
{
	const struct peek peek = naming_peek(target);
	const struct symbol *symbol = spelling->thread_local;
	g_autoptr(GArray) tcbs = naming_descriptors(target);
	g_autoptr(GArray) copies = tls_copies(&peek, space, tcbs, spelling->object, symbol, error);

	if (!copies)
		return;
	array_for_each(const struct tls_copy, copy, copies) {
		struct place place = place_at(space, copy->address + spelling->address);

		if (spelling->address < symbol->size) {
			place.symbol = symbol;
			place.symbol_offset = spelling->address;
			place.tid = copy->tid;
		}
		g_array_append_val(places, place);
	}
}

GArray *address_places(struct target *target, const struct space *space, const char *text,
		       GError **error)
{
	GArray *places = g_array_new(false, false, sizeof(struct place));
	struct spelling spelling;

	if (!resolve_text(space, text, &spelling, error))
		return places;
	if (spelling.thread_local && target->proc >= 0) {
		add_copies(target, space, &spelling, places, error);
	} else if (is_one_address(&spelling, error)) {
		const struct place place = place_at(space, spelling.address);

		g_array_append_val(places, place);
	}
	return places;
}

uint64_t address_file_size(const struct target *target, const struct region *region)
{
	const int fd = target->proc >= 0 && region && (region->flags & VMVIEW_VMA_FILE) ?
			       mapped_file_open(target->proc, region, NULL) :
			       -1;
	struct stat status;
	bool known;

	if (fd < 0)
		return UNKNOWN;
	known = !fstat(fd, &status);
	close(fd);
	return known ? (uint64_t)status.st_size : UNKNOWN;
}

static bool is_past_end_of_file(const struct target *target, const struct place *place)
{
	const struct region *region = place->region;
	const uint64_t size = address_file_size(target, region);

	return size != UNKNOWN &&
	       region->offset + page_down(place->address) - region->start >= size;
}

static void read_bytes(struct target *target, struct finding *finding)
{
	const struct place *place = &finding->place;
	uint64_t size = MIN(sizeof(finding->bytes), place->region->end - place->address);

	if (place->symbol)
		size = MIN(size, place->symbol->size - place->symbol_offset);
	if (!(place->region->flags & VMVIEW_VMA_DEVICE))
		finding->byte_count = target_read(target, place->address, finding->bytes, size);
}

bool address_examine(struct target *target, struct space *space, const struct place *place,
		     struct finding *finding, GError **error)
{
	const uint64_t address = place->address;
	const struct range page = { page_down(address), page_down(address) + PAGE_BYTES };
	bool past_end = false;

	*finding = (struct finding){ *place, .page.frame = UNKNOWN };
	if (finding->place.region) {
		if (!target_load_runs(target, space, VMVIEW_QUERY_FRAMES, page, error))
			return false;
		if (target->source->translate && finding->place.role != ROLE_KERNEL &&
		    !target->source->translate(target, address, &finding->walk, error))
			return false;
		finding->page = pages_at(space, address);
		if (run_has_frame(&finding->page))
			read_bytes(target, finding);
		else
			past_end = is_past_end_of_file(target, &finding->place);
	}
	finding->touch = touch_outcome(space, address, &finding->page, past_end);
	return true;
}
