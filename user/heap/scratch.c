// SPDX-License-Identifier: GPL-2.0
#include "heap/scratch.h"

#include "heap/glibc.h"

#define SCRATCH_MAX (32 * KIB)

static void name_at(struct space *space, uint64_t address)
{
	struct region *region = space_region_at(space, address);
	const struct part *found = region && !region->path ? region_part_at(region, address) : NULL;

	if (found && found->role == ROLE_ANON && !found->name &&
	    found->end - found->start <= SCRATCH_MAX)
		region_mark(region, &(struct part){ found->start, found->end, ROLE_ANON,
						    intern("ld.so scratch"), .guess = true });
}

void scratch_name(const struct peek *peek, struct space *space)
{
	const struct region *first = space_region_at(space, space->process.interpreter_base);
	const struct object *loader = first ? first->object : NULL;
	g_autofree uint64_t *words = NULL;
	size_t count;

	if (!loader || !g_str_has_prefix(loader->name, "ld-linux"))
		return;
	words = peek_range(peek, (struct range){ object_data(loader).start, loader->end }, &count);
	for (size_t i = 0; i < count; i++)
		if (words[i] > PAGE_BYTES && (words[i] < loader->start || words[i] >= loader->end))
			name_at(space, words[i]);
}
