// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel exports no reverse map, so this asks each process. It looks first where the page is
 * likely to be, and the frame's map count says whether that found them all.
 */
#include "source/sharers.h"

#include <fcntl.h>
#include <unistd.h>

#include "model/pages.h"
#include "source/process.h"

struct search {
	pid_t pid;
	const struct region *region;
	const struct run *page;
	GArray *found;
	unsigned int mappings; /* seen so far, the target's and vmview's included */
};

static void search_range(struct search *search, struct target *other, struct range range)
{
	AUTO(space) space = target_load(other, VMVIEW_QUERY_FRAMES, range, NULL);
	struct page_cursor cursor = pages_begin(space, range);
	struct run run;

	while (pages_next(&cursor, &run)) {
		const uint64_t index = search->page->frame - run.frame;
		const uint64_t address = run.start + (index << PAGE_BITS);
		const pid_t pid = other->process.pid;

		if (!run_is_resident(&run) || index >= (run.end - run.start) >> PAGE_BITS)
			continue;
		search->mappings++;
		if (pid != getpid() && (pid != search->pid || address != search->page->start))
			g_array_append_vals(
				search->found,
				&(struct sharer){ pid, intern(other->process.comm), address }, 1);
	}
}

static void search_page(struct search *search, struct target *other, uint64_t address)
{
	search_range(search, other, (struct range){ address, address + PAGE_BYTES });
}

/* A file's page lies at its offset in any mapping of the file. An inherited one has not moved. */
static void search_likely(struct search *search, struct target *other)
{
	const struct region *own = search->region;
	const uint64_t offset = own->offset + (search->page->start - own->start);
	AUTO(space) layout = NULL;

	if (search->page->state == VMVIEW_STATE_ANON) {
		search_page(search, other, search->page->start);
		return;
	}
	layout = target_load(other, VMVIEW_QUERY_LAYOUT, RANGE_ALL, NULL);
	for (unsigned int i = 0; i < layout->regions->len; i++) {
		const struct region *region = space_region(layout, i);

		if ((own->flags & VMVIEW_VMA_FILE ? region_same_file(region, own) :
						    region->path == own->path) &&
		    offset - region->offset < region->end - region->start)
			search_page(search, other, region->start + (offset - region->offset));
	}
}

static void search_everywhere(struct search *search, struct target *other)
{
	search_range(search, other, RANGE_ALL);
}

static bool search_processes(struct search *search, enum source_choice choice,
			     void (*look)(struct search *, struct target *))
{
	g_autoptr(GArray) pids = proc_list(AT_FDCWD, "/proc");

	search->mappings = 0;
	g_array_set_size(search->found, 0);
	array_for_each(const pid_t, pid, pids) {
		AUTO(target) other = target_open(*pid, choice, NULL);

		if (other)
			look(search, other);
	}
	return search->mappings >= search->page->mapcount;
}

GArray *sharers_find(const struct target *target, const struct region *region,
		     const struct run *page, enum source_choice choice)
{
	struct search search = { .pid = target->process.pid, .region = region, .page = page };

	if (!run_is_resident(page) ||
	    (page->mapcount != 1 && (target->proc < 0 || page->frame == UNKNOWN)))
		return NULL;
	search.found = g_array_new(false, false, sizeof(struct sharer));
	/* mremap and KSM put an anonymous page at other addresses. */
	if (page->mapcount != 1 && !search_processes(&search, choice, search_likely) &&
	    page->state == VMVIEW_STATE_ANON)
		search_processes(&search, choice, search_everywhere);
	return search.found;
}
