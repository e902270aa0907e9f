// SPDX-License-Identifier: GPL-2.0
#include "model/purpose.h"

#include "model/outline.h"

static unsigned int purpose_hash(const void *key)
{
	const struct purpose *purpose = key;

	return g_direct_hash(purpose->name) ^ (unsigned int)(purpose->block_size >> PAGE_BITS) ^
	       purpose->role;
}

static gboolean purpose_equal(const void *first, const void *second)
{
	const struct purpose *a = first, *b = second;

	return a->role == b->role && a->name == b->name && a->block_size == b->block_size;
}

static uint64_t purpose_cost(const struct purpose *purpose)
{
	return purpose->usage.rss + purpose->usage.swap + purpose->usage.hugetlb;
}

static int costliest_first(const void *first, const void *second)
{
	const struct purpose *a = first, *b = second;

	if (purpose_cost(a) != purpose_cost(b))
		return purpose_cost(a) < purpose_cost(b) ? 1 : -1;
	return (a->size < b->size) - (a->size > b->size);
}

static struct purpose purpose_of(const struct space *space, const struct row *row)
{
	const struct region *region = space_region(space, row->first);
	const struct object *object = row_object(space, row);
	const struct part *part = row->part;
	struct purpose purpose = { .role = part->role,
				   .guess = part->guess,
				   .count = 1,
				   .size = row->size,
				   .usage = row->usage };

	if (object) {
		purpose.role = ROLE_TEXT;
		purpose.name = object_label(object);
	} else if (part->role == ROLE_GUARD || part->role == ROLE_TLS || part->tid) {
		return purpose;
	} else if (part->name && (part->role != ROLE_RESERVED || region->path)) {
		purpose.name = part->name;
	} else if (region->path && part->role != ROLE_VDSO) {
		purpose.name = path_last_part(region->path);
	} else if (part->role == ROLE_ANON) {
		purpose.block_size = row->size;
	}
	return purpose;
}

/* vmview's own few names for these say more than the role does, whatever they cost. */
static bool keeps_name(const struct purpose *purpose)
{
	return purpose->role == ROLE_HEAP || purpose->role == ROLE_STACK || purpose->guess;
}

/* `places` maps each purpose to its place in the list, plus one. */
static void purpose_add(GArray *list, GHashTable *places, const struct purpose *purpose)
{
	const unsigned int place = GPOINTER_TO_UINT(g_hash_table_lookup(places, purpose));
	struct purpose *sum;

	if (!place) {
		g_array_append_val(list, *purpose);
		g_hash_table_insert(places, g_memdup2(purpose, sizeof(*purpose)),
				    GUINT_TO_POINTER(list->len));
		return;
	}
	sum = &g_array_index(list, struct purpose, place - 1);
	sum->guess |= purpose->guess;
	sum->count += purpose->count;
	sum->size += purpose->size;
	usage_add(&sum->usage, &purpose->usage);
}

GArray *purpose_list(const struct space *space, unsigned int singled_out)
{
	g_autoptr(GHashTable) places =
		g_hash_table_new_full(purpose_hash, purpose_equal, g_free, NULL);
	g_autoptr(GArray) each = g_array_new(false, false, sizeof(struct purpose));
	g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
	GArray *list = g_array_new(false, false, sizeof(struct purpose));

	for (unsigned int i = 0; i < space->regions->len; i++) {
		if (!region_is_mmap(space_region(space, i)))
			continue;
		g_array_set_size(rows, 0);
		outline_parts(space, i, rows);
		array_for_each(const struct row, row, rows) {
			const struct purpose purpose = purpose_of(space, row);

			purpose_add(each, places, &purpose);
		}
	}
	g_array_sort(each, costliest_first);
	g_hash_table_remove_all(places);
	array_for_each(struct purpose, purpose, each) {
		if (!keeps_name(purpose) && (purpose->name || purpose->block_size)) {
			if (singled_out) {
				singled_out--;
			} else {
				purpose->name = NULL;
				purpose->block_size = 0;
			}
		}
		purpose_add(list, places, purpose);
	}
	g_array_sort(list, costliest_first);
	return list;
}
