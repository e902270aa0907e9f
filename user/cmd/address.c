// SPDX-License-Identifier: GPL-2.0
#include "cmd/address.h"

#include <elf.h>
#include <errno.h>

#include "cmd/command.h"
#include "elf/place.h"

static bool resolve_name(const struct space *space, const char *name, uint64_t *address,
			 GError **error)
{
	const struct object *object;
	const struct symbol *symbol =
		g_ascii_isdigit(*name) ? NULL : place_find_symbol(space, name, &object);

	if (!symbol)
		return parse_address(name, address) ||
		       fail(error, ENOENT,
			    "'%s' is no hexadecimal address, and no object of process %d has such a symbol",
			    name, space->process.pid);
	if (symbol->type == STT_TLS)
		return fail(error, EINVAL,
			    "'%s' is thread-local: each thread has it at an address of its own",
			    name);
	*address = object->bias + symbol->start;
	return true;
}

bool address_resolve(const struct space *space, const char *text, uint64_t *address, GError **error)
{
	g_autofree char *name = g_strstrip(g_strdup(text));
	char *plus = strrchr(name, '+');
	uint64_t offset = 0;

	if (plus) {
		*plus++ = '\0';
		if (!g_ascii_string_to_unsigned(plus, 10, 0, UINT64_MAX, &offset, NULL) &&
		    (g_ascii_strncasecmp(plus, "0x", 2) || !parse_address(plus, &offset)))
			return fail(error, EINVAL, "in '%s', the offset is not a number", text);
	}
	if (!resolve_name(space, name, address, error))
		return false;
	*address += offset;
	return true;
}
