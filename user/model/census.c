// SPDX-License-Identifier: GPL-2.0
#include "model/census.h"

#include "model/outline.h"

struct census *census_new(void)
{
	struct census *census = g_new0(struct census, 1);

	census->processes = g_ptr_array_new_with_free_func(g_free);
	census->libraries = g_ptr_array_new_with_free_func(g_free);
	census->by_path = g_hash_table_new(NULL, NULL);
	census->gone = g_array_new(false, false, sizeof(pid_t));
	return census;
}

void census_free(struct census *census)
{
	g_ptr_array_unref(census->processes);
	g_ptr_array_unref(census->libraries);
	g_hash_table_unref(census->by_path);
	g_array_unref(census->gone);
	g_free(census);
}

static void add_to_library(struct census *census, pid_t pid, const char *path,
			   const struct vmview_usage *usage)
{
	struct census_library *library = g_hash_table_lookup(census->by_path, path);

	if (!library) {
		library = g_new0(struct census_library, 1);
		library->path = path;
		g_ptr_array_add(census->libraries, library);
		g_hash_table_insert(census->by_path, (void *)path, library);
	}
	library->processes += library->last_pid != pid;
	library->last_pid = pid;
	usage_add(&library->usage, usage);
}

/* Without root, PSS is known only for a whole region. */
static void split_region(const struct space *space, unsigned int index, GArray *rows)
{
	g_array_set_size(rows, 0);
	outline_parts(space, index, rows);
	array_for_each(const struct row, row, rows) {
		if (row->usage.pss == UNKNOWN) {
			g_array_index(rows, struct row, 0) = outline_region(space, index);
			g_array_set_size(rows, 1);
			return;
		}
	}
}

void census_add(struct census *census, const struct space *space, uint64_t pss)
{
	g_autoptr(GArray) rows = g_array_new(false, false, sizeof(struct row));
	struct census_process *process = g_new0(struct census_process, 1);

	process->pid = space->process.pid;
	process->uid = space->process.uid;
	process->comm = intern(space->process.comm);
	process->usage = space_usage(space);
	process->usage.pss = pss - pss % KIB;
	for (unsigned int i = 0; i < space->regions->len; i++) {
		const struct object *object = space_region(space, i)->object;

		split_region(space, i, rows);
		array_for_each(const struct row, row, rows) {
			usage_add(&process->roles[row->part->role], &row->usage);
			usage_add(&census->total.roles[row->part->role], &row->usage);
			if (object && object->kind != OBJECT_VDSO && row->range.start < object->end)
				add_to_library(census, process->pid, object->path, &row->usage);
		}
	}
	usage_add(&census->total.usage, &process->usage);
	g_ptr_array_add(census->processes, process);
}

static enum group role_group(enum role role)
{
	switch (role) {
	case ROLE_HEADER:
	case ROLE_TEXT:
	case ROLE_RODATA:
	case ROLE_VDSO:
		return GROUP_CODE;
	case ROLE_RELRO:
	case ROLE_DATA:
	case ROLE_BSS:
		return GROUP_DATA;
	case ROLE_HEAP:
		return GROUP_HEAP;
	case ROLE_STACK:
	case ROLE_GUARD:
	case ROLE_TLS:
		return GROUP_STACK;
	case ROLE_FILE:
	case ROLE_SHARED:
		return GROUP_FILE;
	default:
		return GROUP_ANON;
	}
}

uint64_t census_group_pss(const struct census_process *process, enum group group)
{
	uint64_t pss = 0;

	for (enum role role = 0; role < ROLE_COUNT; role++)
		if (role_group(role) == group)
			pss += process->roles[role].pss;
	return pss;
}

static uint64_t usage_figure(const struct vmview_usage *usage, unsigned int key)
{
	return key == SORT_RSS	   ? usage->rss :
	       key == SORT_PRIVATE ? usage->unshared :
	       key == SORT_SWAP	   ? usage->swap :
				     usage->pss;
}

static int largest_first(uint64_t a, uint64_t b)
{
	return (a < b) - (a > b);
}

/* The sort is stable, and processes come in the order of their pids. */
static int process_compare(const void *first, const void *second, void *context)
{
	const struct census_process *a = *(void *const *)first, *b = *(void *const *)second;
	const unsigned int key = GPOINTER_TO_UINT(context);

	if (key == SORT_PID)
		return a->pid - b->pid;
	if (key == SORT_COMM)
		return g_ascii_strcasecmp(a->comm, b->comm);
	if (key >= SORT_GROUP)
		return largest_first(census_group_pss(a, key - SORT_GROUP),
				     census_group_pss(b, key - SORT_GROUP));
	return largest_first(usage_figure(&a->usage, key), usage_figure(&b->usage, key));
}

static int library_compare(const void *first, const void *second, void *context)
{
	const struct census_library *a = *(void *const *)first, *b = *(void *const *)second;
	const unsigned int key = GPOINTER_TO_UINT(context);

	return largest_first(usage_figure(&a->usage, key), usage_figure(&b->usage, key));
}

void census_sort(struct census *census, unsigned int key)
{
	g_ptr_array_sort_with_data(census->processes, process_compare, GUINT_TO_POINTER(key));
	g_ptr_array_sort_with_data(census->libraries, library_compare, GUINT_TO_POINTER(key));
}
