// SPDX-License-Identifier: GPL-2.0
#include "model/sharing.h"

#include "model/frames.h"
#include "model/pages.h"

/* What a page is to the other side. */
enum standing {
	ABSENT,
	ZERO,
	SWAPPED,
	OWN,
	COMMON,
	MERGED,
	STANDINGS
};

/* By a page's standing and its counterpart's. The second side adds only what the first missed. */
static const enum fate fates[SIDES][STANDINGS][STANDINGS] = {
	[FIRST] = {
		[ZERO] = { [ABSENT] = FATE_ZERO, [ZERO] = FATE_ZERO, [SWAPPED] = FATE_SWAPPED },
		[SWAPPED] = { [ABSENT ... MERGED] = FATE_SWAPPED },
		[OWN] = { [ABSENT ... ZERO] = FATE_ONLY_FIRST, [SWAPPED] = FATE_SWAPPED,
			  [OWN] = FATE_DIFFERENT, [COMMON ... MERGED] = FATE_ONLY_FIRST },
		[COMMON] = { [ABSENT ... MERGED] = FATE_SHARED },
		[MERGED] = { [ABSENT ... MERGED] = FATE_KSM },
	},
	[SECOND] = {
		[ZERO] = { [ABSENT] = FATE_ZERO },
		[SWAPPED] = { [ABSENT] = FATE_SWAPPED, [COMMON ... MERGED] = FATE_SWAPPED },
		[OWN] = { [ABSENT ... ZERO] = FATE_ONLY_SECOND, [COMMON ... MERGED] = FATE_ONLY_SECOND },
	},
};

struct sweep {
	struct sharing *sharing;
	enum side side;
	struct frames *frames[SIDES];
};

const char *fate_name(enum fate fate)
{
	static const char *const names[FATES] = {
		[FATE_SHARED] = "shared",
		[FATE_DIFFERENT] = "different",
		[FATE_ONLY_FIRST] = "only_first",
		[FATE_ONLY_SECOND] = "only_second",
		[FATE_KSM] = "ksm",
		[FATE_ZERO] = "zero",
		[FATE_SWAPPED] = "swapped",
	};

	return names[fate];
}

bool process_same_layout(const struct process *a, const struct process *b)
{
	return a->start_brk == b->start_brk && a->entry == b->entry &&
	       a->interpreter_base == b->interpreter_base;
}

static void pair_objects(struct sharing *sharing)
{
	g_autoptr(GHashTable) by_image = g_hash_table_new(NULL, NULL);
	const struct space *first = sharing->spaces[FIRST], *second = sharing->spaces[SECOND];

	for (unsigned int i = 0; i < second->objects->len; i++)
		g_hash_table_insert(by_image, space_object(second, i)->image,
				    space_object(second, i));
	for (unsigned int i = 0; i < first->objects->len; i++) {
		struct object *object = space_object(first, i);
		struct object *twin = g_hash_table_lookup(by_image, object->image);

		if (twin) {
			g_hash_table_remove(by_image, object->image);
			g_hash_table_insert(sharing->twins, object, twin);
			g_hash_table_insert(sharing->twins, twin, object);
		}
	}
}

uint64_t sharing_counterpart(const struct sharing *sharing, enum side side, uint64_t address)
{
	const struct region *region;
	const struct object *twin;

	if (sharing->forked)
		return address;
	region = space_region_at(sharing->spaces[side], address);
	twin = region ? g_hash_table_lookup(sharing->twins, region->object) : NULL;
	if (!twin || address >= region->object->end)
		return UNKNOWN;
	return address - region->object->bias + twin->bias;
}

static inline enum standing standing_at(const struct run *run, uint64_t page,
					const struct frames *others)
{
	if (run_is_resident(run)) {
		if (!frames_has(others, run->frame + page))
			return OWN;
		return run->flags & VMVIEW_PAGE_KSM ? MERGED : COMMON;
	}
	return run->state == VMVIEW_STATE_ZERO ? ZERO :
	       run->state == VMVIEW_STATE_SWAP ? SWAPPED :
						 ABSENT;
}

/* `mine` and `theirs` are counterparts from the given offsets in pages on, for `count` pages. */
static inline void sweep_pages(struct sweep *sweep, const struct run *mine, uint64_t offset,
			       const struct run *theirs, uint64_t their_offset, uint64_t count)
{
	const enum side side = sweep->side;
	/* Only frames can make one page of a run unlike the next, and not if both sides have them.
	 */
	const bool alike = run_is_resident(mine) ?
				   run_is_resident(theirs) &&
					   mine->frame + offset == theirs->frame + their_offset :
				   !run_is_resident(theirs);
	const uint64_t step = alike ? count : 1;

	for (uint64_t page = 0; page < count; page += step) {
		const uint64_t address = mine->start + ((offset + page) << PAGE_BITS);
		const enum fate fate =
			fates[side][standing_at(mine, offset + page, sweep->frames[!side])]
			     [standing_at(theirs, their_offset + page, sweep->frames[side])];

		stretches_add(sweep->sharing->stretches[side], address,
			      address + (step << PAGE_BITS), fate);
	}
}

/* `counterpart` is that of the range's start, or UNKNOWN. */
static void sweep_range(struct sweep *sweep, struct range range, uint64_t counterpart)
{
	const struct sharing *sharing = sweep->sharing;
	const uint64_t shift = counterpart - range.start;
	const struct page_cursor all = pages_begin(sharing->spaces[sweep->side], range);
	struct page_cursor other = { 0 };
	static const struct run absent = { .end = UINT64_MAX };

	if (counterpart != UNKNOWN)
		other = pages_begin(sharing->spaces[!sweep->side],
				    (struct range){ counterpart, range.end + shift });
	for (const struct run *mine = all.next; mine != all.last && mine->start < range.end;
	     mine++) {
		const uint64_t end = MIN(mine->end, range.end);

		for (uint64_t at = MAX(mine->start, range.start), stop; at < end; at = stop) {
			const struct run *theirs = &absent;

			while (other.next != other.last && other.next->end <= at + shift)
				other.next++;
			stop = end;
			if (other.next != other.last) {
				const bool inside = other.next->start <= at + shift;
				const uint64_t edge = inside ? other.next->end : other.next->start;

				theirs = inside ? other.next : &absent;
				stop = at + MIN(end - at, edge - (at + shift));
			}
			sweep_pages(sweep, mine, (at - mine->start) >> PAGE_BITS, theirs,
				    (at + shift - theirs->start) >> PAGE_BITS,
				    (stop - at) >> PAGE_BITS);
		}
	}
}

/* Sweeps those pages of a piece that the range, which is in the first's addresses, asks for. */
static void sweep_piece(struct sweep *sweep, struct range piece)
{
	const struct range wanted = sweep->sharing->range;
	const uint64_t counterpart = sharing_counterpart(sweep->sharing, sweep->side, piece.start);
	const uint64_t base =
		sweep->side == SECOND && counterpart != UNKNOWN ? counterpart : piece.start;
	const uint64_t start = MAX(base, wanted.start);
	const uint64_t end = MIN(base + (piece.end - piece.start), wanted.end);

	if (start < end)
		sweep_range(
			sweep,
			(struct range){ piece.start + (start - base), piece.start + (end - base) },
			figure_add(counterpart, start - base));
}

static void sweep_side(struct sweep *sweep, enum side side)
{
	const struct space *space = sweep->sharing->spaces[side];

	sweep->side = side;
	for (unsigned int i = 0; i < space->regions->len; i++) {
		const struct region *region = space_region(space, i);
		/* An object's bss may be merged with a neighbour that has no counterpart. */
		const uint64_t cut =
			region->object ? MIN(region->object->end, region->end) : region->end;

		sweep_piece(sweep, (struct range){ region->start, cut });
		if (cut < region->end)
			sweep_piece(sweep, (struct range){ cut, region->end });
	}
}

void sharing_count(const struct sharing *sharing, enum side side, struct range range,
		   uint64_t pages[FATES])
{
	const struct space *other = sharing->spaces[!side];
	const struct region *region = space_region_at(sharing->spaces[side], range.start);
	const uint64_t counterpart = sharing_counterpart(sharing, side, range.start);
	struct range paired = { counterpart, counterpart + (range.end - range.start) };
	uint64_t taken[FATES] = { 0 };

	stretches_count(sharing->stretches[side], range, pages);
	if (counterpart == UNKNOWN)
		return;
	if (!sharing->forked)
		paired.end = MIN(paired.end, counterpart + (region->object->end - range.start));
	if (side == FIRST) {
		stretches_count(sharing->stretches[SECOND], paired, pages);
		return;
	}
	/* What lies opposite a region of the first belongs to that region. */
	for (unsigned int i = space_region_index(other, paired.start);
	     i < other->regions->len && space_region(other, i)->start < paired.end; i++) {
		const struct range piece = region_clip(space_region(other, i), paired);
		const uint64_t start = range.start + (piece.start - counterpart);

		if (sharing_counterpart(sharing, FIRST, piece.start) == start)
			stretches_count(sharing->stretches[SECOND],
					(struct range){ start, start + (piece.end - piece.start) },
					taken);
	}
	for (enum fate fate = 0; fate < FATES; fate++)
		pages[fate] -= taken[fate];
}

enum fate sharing_fate_at(const struct sharing *sharing, uint64_t address)
{
	uint64_t pages[FATES] = { 0 };

	sharing_count(sharing, FIRST, (struct range){ address, address + PAGE_BYTES }, pages);
	for (enum fate fate = 0; fate < FATES; fate++)
		if (pages[fate])
			return fate;
	return FATE_NONE;
}

static void add_rows(struct sharing *sharing, enum side side)
{
	const struct space *space = sharing->spaces[side];

	for (unsigned int i = 0; i < space->regions->len; i++) {
		const struct region *region = space_region(space, i);
		struct sharing_row row = { .side = side, .region = region };
		uint64_t sum = 0;

		sharing_count(sharing, side, region_clip(region, RANGE_ALL), row.pages);
		for (enum fate fate = 0; fate < FATES; fate++) {
			sum += row.pages[fate];
			sharing->pages[fate] += row.pages[fate];
		}
		if (sum)
			g_array_append_val(sharing->rows, row);
	}
}

struct sharing *sharing_new(const struct space *first, const struct space *second,
			    struct range range)
{
	struct sharing *sharing = g_new(struct sharing, 1);
	struct sweep sweep = { .sharing = sharing };

	*sharing = (struct sharing){
		.spaces = { first, second },
		.range = range,
		.forked = process_same_layout(&first->process, &second->process),
		.known = pages_have_frames(first) && pages_have_frames(second),
		.rows = g_array_new(false, false, sizeof(struct sharing_row)),
		.stretches = { stretches_new(), stretches_new() },
		.twins = g_hash_table_new(NULL, NULL),
	};
	pair_objects(sharing);
	if (!sharing->known)
		return sharing;
	sweep.frames[FIRST] = frames_of(first);
	sweep.frames[SECOND] = frames_of(second);
	sweep_side(&sweep, FIRST);
	sweep_side(&sweep, SECOND);
	frames_free(sweep.frames[FIRST]);
	frames_free(sweep.frames[SECOND]);
	add_rows(sharing, FIRST);
	add_rows(sharing, SECOND);
	return sharing;
}

void sharing_free(struct sharing *sharing)
{
	g_array_unref(sharing->rows);
	g_array_unref(sharing->stretches[FIRST]);
	g_array_unref(sharing->stretches[SECOND]);
	g_hash_table_unref(sharing->twins);
	g_free(sharing);
}
