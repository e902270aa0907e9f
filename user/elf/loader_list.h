/* SPDX-License-Identifier: GPL-2.0 */
/* The list of objects that a dynamic loader keeps for debuggers. */
#ifndef ELF_LOADER_LIST_H
#define ELF_LOADER_LIST_H

#include "model/space.h"

/* Addresses in the process. */
struct loader_entry {
	uint64_t link_map, path, dynamic;
	unsigned int namespace;
};

/*
 * Appends a struct loader_entry for each object, in the order of loading. The loader itself is in
 * every namespace. False if the list breaks off; a static program's is whole, and empty.
 */
bool loader_list_read(const struct space *space, memory_reader *read, void *context,
		      GArray *entries);

#endif
