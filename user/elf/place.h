/* SPDX-License-Identifier: GPL-2.0 */
/* Everything that one address can be called. */
#ifndef ELF_PLACE_H
#define ELF_PLACE_H

#include "model/space.h"

/* Each pointer is NULL where there is no such thing. */
struct place {
	uint64_t address;
	enum role role;
	const struct region *region;
	const struct part *part;
	pid_t tid; /* whose stack, guard or TLS; else 0 */
	const struct object *object;
	const struct section *section;
	const struct symbol *symbol;
	uint64_t symbol_offset;
};

struct place place_at(const struct space *space, uint64_t address);
/* The first definition in the order of lookup: the executable, then the libraries. */
const struct symbol *place_find_symbol(const struct space *space, const char *name,
				       const struct object **object);

#endif
