// SPDX-License-Identifier: GPL-2.0
#include "cmd/address.h"

#include <elf.h>
#include <errno.h>

#include "cmd/command.h"
#include "cmd/naming.h"
#include "heap/tls.h"

/* What was typed. For a thread-local symbol, `address` is only the offset. */
struct spelling {
	uint64_t address;
	const struct object *object;
	const struct symbol *thread_local;
};

static bool resolve_name(const struct space *space, const char *name, struct spelling *spelling,
			 GError **error)
{
	const struct symbol *symbol =
		g_ascii_isdigit(*name) ? NULL : place_find_symbol(space, name, &spelling->object);

	if (!symbol)
		return parse_address(name, &spelling->address) ||
		       fail(error, ENOENT,
			    "'%s' is no hexadecimal address, and no object of process %d has such a symbol",
			    name, space->process.pid);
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
