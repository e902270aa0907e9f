// SPDX-License-Identifier: GPL-2.0
#include "source/pagemap.h"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/kernel-page-flags.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "model/pages.h"
#include "source/machine.h"

#define BIT(n) (UINT64_C(1) << (n))

/* The kernel's admin-guide/mm/pagemap.rst describes all of these. */
#define PM_FRAME (BIT(55) - 1)
#define PM_EXCLUSIVE BIT(56)
#define PM_UFFD_WP BIT(57)
#define PM_GUARD BIT(58)
#define PM_FILE BIT(61)
#define PM_SWAP BIT(62)
#define PM_PRESENT BIT(63)

/* Swap types from here up stand for markers and migration. A marker's offset is a few flags. */
#define SWAP_TYPE_BITS 5
#define SWAP_TYPE_SPECIAL 23
#define MARKER_OFFSET_LIMIT 8

/* Debian 12's headers are older than PAGEMAP_SCAN. */
#define SCAN_PRESENT BIT(3)
#define SCAN_SWAPPED BIT(4)
#define SCAN_ZERO BIT(5)
#define SCAN_HUGE BIT(6)
#define SCAN_IOCTL _IOWR('f', 16, struct scan_request)

struct scan_request {
	uint64_t size, flags, start, end, walk_end, vector, vector_length, max_pages;
	uint64_t inverted, required, any_of, returned;
};

struct extent {
	uint64_t start, end, categories;
};

#define CHUNK_PAGES 4096

/*
 * With no PAGEMAP_SCAN, empty addresses cost time too: about a second for each TiB. So a small
 * region is read whole, and a larger one while one budget lasts. The rest are searched, on another.
 */
#define SMALL_REGION (16 * MIB)
#define HUGE_REGION (16 * GIB)
#define WHOLE_BUDGET (64 * GIB)
#define SEARCH_BUDGET (1024 * GIB)
#define SEARCH_STEP (64 * MIB)

struct walk {
	const struct pagemap *pagemap;
	struct space *space;
	const struct region *region;
	bool keep_frames;
	uint64_t categories; /* of the extent being read, or UNKNOWN */
	uint64_t found; /* bytes that smaps also counts */
	uint64_t merged; /* the region's KSM bytes, where smaps gives them */
};

static size_t read_words(int fd, uint64_t index, uint64_t *words, size_t count)
{
	const ssize_t size =
		pread(fd, words, count * sizeof(*words), (off_t)(index * sizeof(*words)));

	return size < 0 ? 0 : (size_t)size / sizeof(*words);
}

bool pagemap_open(struct pagemap *pagemap, int proc)
{
	struct scan_request nothing = { .size = sizeof(nothing) };

	*pagemap = (struct pagemap){ .flags = -1, .counts = -1 };
	pagemap->entries = openat(proc, "pagemap", O_RDONLY | O_CLOEXEC);
	if (pagemap->entries < 0)
		return false;
	pagemap->merged = g_hash_table_new(NULL, NULL);
	pagemap->scans = ioctl(pagemap->entries, SCAN_IOCTL, &nothing) >= 0;
	if (machine_has_capability(CAP_SYS_ADMIN)) {
		pagemap->flags = open("/proc/kpageflags", O_RDONLY | O_CLOEXEC);
		pagemap->counts = open("/proc/kpagecount", O_RDONLY | O_CLOEXEC);
	}
	return true;
}

void pagemap_close(struct pagemap *pagemap)
{
	close(pagemap->entries);
	g_hash_table_unref(pagemap->merged);
	if (pagemap->flags >= 0)
		close(pagemap->flags);
	if (pagemap->counts >= 0)
		close(pagemap->counts);
}

void pagemap_begin(struct pagemap *pagemap)
{
	g_hash_table_remove_all(pagemap->merged);
	pagemap->whole_budget = WHOLE_BUDGET;
	pagemap->search_budget = SEARCH_BUDGET;
}

bool pagemap_is_alive(const struct pagemap *pagemap)
{
	uint64_t entry;

	return read_words(pagemap->entries, 0, &entry, 1);
}

size_t pagemap_resident(const struct pagemap *pagemap, uint64_t address, size_t size)
{
	uint64_t entries[CHUNK_PAGES], end = page_down(address);

	while (end < address + size) {
		const size_t wanted = MIN(page_up(address + size - end) >> PAGE_BITS, CHUNK_PAGES);
		const size_t count =
			read_words(pagemap->entries, end >> PAGE_BITS, entries, wanted);
		size_t present = 0;

		while (present < count && (entries[present] & PM_PRESENT))
			present++;
		end += present << PAGE_BITS;
		if (present < wanted)
			break;
	}
	return end > address ? MIN(end - address, size) : 0;
}

static uint8_t swapped_state(const struct walk *walk, uint64_t entry)
{
	const uint64_t word = entry & PM_FRAME;

	if (entry & PM_GUARD)
		return VMVIEW_STATE_MARKER;
	if (walk->pagemap->flags >= 0) {
		if (word % BIT(SWAP_TYPE_BITS) < SWAP_TYPE_SPECIAL)
			return VMVIEW_STATE_SWAP;
		return word >> SWAP_TYPE_BITS < MARKER_OFFSET_LIMIT ? VMVIEW_STATE_MARKER :
								      VMVIEW_STATE_MIGRATING;
	}
	if (entry & PM_UFFD_WP)
		return walk->region->usage.swap ? STATE_UNKNOWN : VMVIEW_STATE_MARKER;
	return walk->region->usage.swap ? VMVIEW_STATE_SWAP : STATE_UNKNOWN;
}

/* `flags` are the frame's, or UNKNOWN. */
static uint8_t present_state(const struct walk *walk, uint64_t entry, uint64_t flags)
{
	const struct region *region = walk->region;
	const bool backed = (region->flags & VMVIEW_VMA_FILE) || !g_strcmp0(region->path, "[vdso]");

	if (walk->categories != UNKNOWN && (walk->categories & SCAN_ZERO))
		return VMVIEW_STATE_ZERO;
	if (flags != UNKNOWN && (flags & BIT(KPF_ZERO_PAGE)))
		return VMVIEW_STATE_ZERO;
	if (flags != UNKNOWN && (flags & BIT(KPF_ANON)))
		return VMVIEW_STATE_ANON;
	/* The huge zero page is the one page of an anonymous VMA that passes for a file's. */
	if (entry & PM_FILE)
		return backed ? VMVIEW_STATE_FILE : VMVIEW_STATE_ZERO;
	if (!(entry & PM_EXCLUSIVE) && (region->flags & VMVIEW_VMA_DEVICE))
		return VMVIEW_STATE_DEVICE;
	if (region->flags & VMVIEW_VMA_SHARED)
		return VMVIEW_STATE_FILE;
	if ((entry & PM_EXCLUSIVE) || walk->categories != UNKNOWN ||
	    (region->flags & VMVIEW_VMA_HUGETLB))
		return VMVIEW_STATE_ANON;
	return STATE_UNKNOWN; /* shared since fork, or the zero page: see settle() */
}

static uint8_t page_shift(const struct walk *walk, uint8_t state, uint64_t flags)
{
	const struct region *region = walk->region;

	if (region->flags & VMVIEW_VMA_HUGETLB)
		return (uint8_t)region->page_shift;
	if (walk->categories != UNKNOWN)
		return walk->categories & SCAN_HUGE ? HUGE_PAGE_BITS : PAGE_BITS;
	if (state == VMVIEW_STATE_ZERO && flags != UNKNOWN)
		return flags & BIT(KPF_THP) ? HUGE_PAGE_BITS : PAGE_BITS;
	if (state == VMVIEW_STATE_ZERO || !region_is_accessible(region))
		return 0; /* smaps leaves out huge pages of these two kinds */
	if (!region->usage.huge)
		return PAGE_BITS;
	return region->usage.huge == region->usage.rss && state != STATE_UNKNOWN ? HUGE_PAGE_BITS :
										   0;
}

/* Some kernels, 6.12 among them, flag every anonymous page as KSM: even this stack's. */
static bool ksm_flag_is_sound(const struct pagemap *pagemap)
{
	static int sound = -1;

	if (sound < 0) {
		const int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
		uint64_t word = 0;

		sound = read_words(fd, (uintptr_t)&word >> PAGE_BITS, &word, 1) &&
			read_words(pagemap->flags, word & PM_FRAME, &word, 1) &&
			!(word & BIT(KPF_KSM));
		close(fd);
	}
	return sound;
}

/* For a page that is flagged as KSM. Where the flag is unsound, only smaps' total can tell. */
static void judge_merged(const struct walk *walk, struct run *run)
{
	const bool all_merged = walk->merged && walk->merged == walk->region->usage.anon;

	if (ksm_flag_is_sound(walk->pagemap) || all_merged) {
		run->flags |= VMVIEW_PAGE_KSM;
	} else if (walk->merged) {
		run->known &= ~VMVIEW_PAGE_KSM;
		space_note(
			walk->space,
			"This kernel's /proc does not say which pages KSM merged; the module can.");
	}
}

static void add_page(struct walk *walk, uint64_t address, uint64_t entry, uint64_t flags,
		     uint64_t count)
{
	const bool frames = walk->pagemap->flags >= 0;
	struct run run = { .start = address,
			   .end = address + PAGE_BYTES,
			   .frame = frames ? entry & PM_FRAME : UNKNOWN };

	if (!(entry & PM_PRESENT)) {
		run.state = swapped_state(walk, entry);
		run.flags = entry & PM_GUARD ? VMVIEW_PAGE_GUARD : 0;
		run.page_shift = PAGE_BITS;
	} else {
		run.state = present_state(walk, entry, flags);
		run.page_shift = page_shift(walk, run.state, flags);
		run.known = VMVIEW_PAGE_SHARED | (frames ? VMVIEW_PAGE_KSM : 0);
		if (run.state != VMVIEW_STATE_ZERO) {
			run.mapcount =
				count == UNKNOWN ? !!(entry & PM_EXCLUSIVE) : (uint32_t)count;
			run.flags = run.mapcount == 1 ? 0 : VMVIEW_PAGE_SHARED;
		}
		if (flags != UNKNOWN && (flags & BIT(KPF_KSM)))
			judge_merged(walk, &run);
	}
	if (run.state != VMVIEW_STATE_ZERO && run.state != VMVIEW_STATE_MARKER)
		walk->found += PAGE_BYTES;
	pages_append(walk->space, &run, walk->region->start, walk->keep_frames);
}

/* An exclusive bit says all, except that a huge page has one for its 512 parts. */
static bool needs_lookup(const struct walk *walk, uint64_t entry)
{
	return walk->pagemap->flags >= 0 &&
	       (!(entry & PM_EXCLUSIVE) || walk->region->usage.huge || walk->merged);
}

/* Adds the present pages that differ from the first only in their frame. Returns how many. */
static size_t add_alike(struct walk *walk, uint64_t address, const uint64_t *entries, size_t limit)
{
	const bool frames = walk->pagemap->flags >= 0;
	GArray *runs = walk->space->runs;
	bool scattered = false;
	size_t length = 1;
	struct run *last;

	for (; length < limit && !((entries[length] ^ entries[0]) & ~PM_FRAME); length++) {
		if (frames && entries[length] != entries[0] + length) {
			if (walk->keep_frames)
				break;
			scattered = true;
		}
	}
	add_page(walk, address, entries[0], UNKNOWN, UNKNOWN);
	last = &g_array_index(runs, struct run, runs->len - 1);
	last->end += (length - 1) << PAGE_BITS;
	last->flags |= scattered ? VMVIEW_PAGE_SCATTERED : 0;
	if (last->state != VMVIEW_STATE_ZERO)
		walk->found += (length - 1) << PAGE_BITS;
	return length;
}

/* Adds pages whose frames are consecutive, which one read can look up. Returns how many. */
static size_t add_pages(struct walk *walk, uint64_t address, const uint64_t *entries, size_t limit)
{
	static uint64_t flags[CHUNK_PAGES], counts[CHUNK_PAGES];
	const struct pagemap *pagemap = walk->pagemap;
	const uint64_t frame = entries[0] & PM_FRAME;
	size_t length = 1, flagged = 0, counted = 0;

	if ((entries[0] & PM_PRESENT) && !needs_lookup(walk, entries[0]))
		return add_alike(walk, address, entries, limit);
	while (length < limit && entries[length] == entries[0] + length)
		length++;
	if (entries[0] & PM_PRESENT) {
		flagged = read_words(pagemap->flags, frame, flags, length);
		counted = read_words(pagemap->counts, frame, counts, length);
	}
	for (size_t i = 0; i < length; i++)
		add_page(walk, address + (i << PAGE_BITS), entries[i],
			 i < flagged ? flags[i] : UNKNOWN, i < counted ? counts[i] : UNKNOWN);
	return length;
}

static void read_entries(struct walk *walk, uint64_t start, uint64_t end)
{
	static uint64_t entries[CHUNK_PAGES];
	size_t count = 1;

	for (; start < end && count; start += count << PAGE_BITS) {
		count = read_words(walk->pagemap->entries, start >> PAGE_BITS, entries,
				   MIN((end - start) >> PAGE_BITS, CHUNK_PAGES));
		for (size_t i = 0; i < count;)
			i += entries[i] & (PM_PRESENT | PM_SWAP) ?
				     add_pages(walk, start + (i << PAGE_BITS), entries + i,
					       count - i) :
				     1;
	}
}

static void scan_extents(struct walk *walk, struct range range)
{
	struct extent extents[256];
	struct scan_request request = {
		.size = sizeof(request),
		.walk_end = range.start,
		.end = range.end,
		.vector = (uintptr_t)extents,
		.vector_length = G_N_ELEMENTS(extents),
		.any_of = SCAN_PRESENT | SCAN_SWAPPED,
		.returned = SCAN_PRESENT | SCAN_ZERO | SCAN_HUGE,
	};
	int count = 0;

	while (count >= 0 && request.walk_end < range.end) {
		request.start = request.walk_end;
		count = ioctl(walk->pagemap->entries, SCAN_IOCTL, &request);
		for (int i = 0; i < count; i++) {
			walk->categories = extents[i].categories;
			read_entries(walk, extents[i].start, extents[i].end);
			request.walk_end = MAX(request.walk_end, extents[i].end);
		}
	}
}

/* Stops once all that smaps counts is found. Zero pages may lie beyond, so that is unknown. */
static void search_region(struct walk *walk, struct pagemap *pagemap, struct range range)
{
	const struct vmview_usage *usage = &walk->region->usage;

	while (range.start < range.end && pagemap->search_budget &&
	       walk->found < usage->rss + usage->swap + usage->hugetlb) {
		const uint64_t step =
			MIN(MIN(range.end - range.start, SEARCH_STEP), pagemap->search_budget);

		read_entries(walk, range.start, range.start + step);
		range.start += step;
		pagemap->search_budget -= step;
	}
	if (range.start == range.end)
		return;
	pages_append(walk->space,
		     &(struct run){ range.start, range.end, UNKNOWN, .state = STATE_UNKNOWN },
		     range.start, true);
	space_note(
		walk->space,
		"Before Linux 6.7, /proc is too slow to search all of such large regions; the module can.");
}

/* Without frames or PAGEMAP_SCAN, only the region's total tells shared pages from the zero page. */
static void settle(struct space *space, const struct region *region, unsigned int first)
{
	struct run *runs = (struct run *)space->runs->data;
	uint64_t sure = 0, unsure = 0;

	for (unsigned int i = first; i < space->runs->len; i++) {
		if (runs[i].state == VMVIEW_STATE_ANON)
			sure += runs[i].end - runs[i].start;
		if (runs[i].state == STATE_UNKNOWN && runs[i].known)
			unsure += runs[i].end - runs[i].start;
	}
	for (unsigned int i = first; unsure && i < space->runs->len; i++) {
		if (runs[i].state != STATE_UNKNOWN || !runs[i].known)
			continue;
		if (sure + unsure == region->usage.anon) {
			runs[i].state = VMVIEW_STATE_ANON;
		} else if (sure == region->usage.anon && !(region->inode && region->usage.huge)) {
			runs[i].state = VMVIEW_STATE_ZERO;
			runs[i].flags = 0;
		} else {
			space_note(space,
				   "Before Linux 6.7, only root can tell a page shared since "
				   "fork from the zero page.");
		}
	}
}

static bool can_read_whole(const struct pagemap *pagemap, uint64_t size)
{
	return size <= SMALL_REGION || size <= MIN(HUGE_REGION, pagemap->whole_budget);
}

void pagemap_load(struct pagemap *pagemap, struct space *space, const struct region *region,
		  struct range range, bool keep_frames)
{
	struct walk walk = { pagemap, space, region, keep_frames, UNKNOWN, 0, 0 };
	const unsigned int first = space->runs->len;
	uint64_t size;

	walk.merged = GPOINTER_TO_SIZE(
		g_hash_table_lookup(pagemap->merged, GSIZE_TO_POINTER(region->start)));
	range = region_clip(region, range);
	if (pagemap->scans) {
		scan_extents(&walk, range);
		return;
	}
	if (pagemap->flags < 0 && can_read_whole(pagemap, region->end - region->start))
		range = (struct range){ region->start, region->end };
	size = range.end - range.start;
	if (can_read_whole(pagemap, size)) {
		pagemap->whole_budget -= size > SMALL_REGION ? size : 0;
		read_entries(&walk, range.start, range.end);
	} else {
		search_region(&walk, pagemap, range);
	}
	settle(space, region, first);
}
