/* SPDX-License-Identifier: GPL-2.0 */
/* What mmap's part of an address space is used for, wherever its pieces lie. */
#ifndef MODEL_PURPOSE_H
#define MODEL_PURPOSE_H

#include "model/space.h"

struct purpose {
	enum role role; /* ROLE_TEXT for all of a library */
	const char *name; /* of the library, file or block; NULL for the others of this role */
	uint64_t block_size; /* for unnamed blocks of one size; else 0 */
	bool guess;
	unsigned int count; /* mappings, or parts of them */
	uint64_t size;
	struct vmview_usage usage;
};

/* Costliest first. Only the `singled_out` costliest keep a name or size of their own. */
GArray *purpose_list(const struct space *space, unsigned int singled_out);

#endif
