// SPDX-License-Identifier: GPL-2.0
#include "source/target.h"

#include <unistd.h>

#include "source/module.h"
#include "source/process.h"
#include "source/procfs.h"

static bool target_attach(struct target *target, enum source_choice choice, GError **error)
{
	g_autoptr(GError) refusal = NULL;

	if (module_check(&refusal))
		return choice == SOURCE_PROCFS ?
			       procfs_attach(target, "leave out --source=procfs", error) :
			       module_attach(target, error);
	if (choice != SOURCE_MODULE)
		return procfs_attach(target, refusal->message, error);
	g_propagate_error(error, g_steal_pointer(&refusal));
	return false;
}

struct target *target_open(pid_t pid, enum source_choice choice, GError **error)
{
	AUTO(target) target = g_new0(struct target, 1);

	target->proc = process_open(pid, &target->process, &target->tid, error);
	if (target->proc < 0 || !target_attach(target, choice, error))
		return NULL;
	return g_steal_pointer(&target);
}

void target_free(struct target *target)
{
	if (target->source)
		target->source->close(target);
	if (target->proc >= 0)
		close(target->proc);
	g_free(target->shortfall);
	g_free(target);
}

struct space *target_load(struct target *target, enum vmview_query detail, struct range range,
			  GError **error)
{
	struct space *space = space_new();

	space->process = target->process;
	space->source = target->source->name;
	if (target->shortfall)
		space_note(space, "%s", target->shortfall);
	if (!target->source->load(target, space, detail, range, error))
		space_note(space, "Incomplete: this is only what was seen before the walk failed.");
	for (unsigned int i = 0; detail == VMVIEW_QUERY_LAYOUT && i < space->regions->len; i++)
		space_region(space, i)->usage = USAGE_UNKNOWN;
	return space;
}

bool target_load_runs(struct target *target, struct space *space, enum vmview_query detail,
		      struct range range, GError **error)
{
	AUTO(space) fresh = space_new();
	GArray *stale = space->runs;

	if (!target->source->load(target, fresh, detail, range, error))
		return false;
	space->runs = fresh->runs;
	fresh->runs = stale;
	space_adopt_notes(space, fresh);
	/* /proc gives some flags only along with the totals. */
	for (unsigned int i = 0; i < fresh->regions->len; i++) {
		const struct region *now = space_region(fresh, i);
		struct region *region = space_region_at(space, now->start);

		if (region && region->start == now->start && region->end == now->end) {
			region->flags = now->flags;
			region->page_shift = now->page_shift;
		}
	}
	return true;
}

size_t target_read(struct target *target, uint64_t address, void *buffer, size_t size)
{
	return target->source->read ? target->source->read(target, address, buffer, size) : 0;
}

size_t target_peek(void *target, uint64_t address, void *buffer, size_t size)
{
	return target_read(target, address, buffer, size);
}
