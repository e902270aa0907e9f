// SPDX-License-Identifier: GPL-2.0
#include "elf/frame_slots.h"

#include "elf/spot.h"
#include "elf/variables.h"
#include "elf/x86_canary.h"

/* A longer stretch with no name is one slot, and is not read. */
#define UNNAMED_MAX MIB
/* The most that alignment puts between two pushed arguments. */
#define ARGUMENT_GAP_MAX 32

struct filling {
	struct unwinder *unwinder;
	const struct backtrace *backtrace;
	const struct frame *frame;
	struct frame_contents *contents;
	uint64_t floor; /* no slot lies lower */
};

/* The arguments that a caller pushed lie above the CFA, but they are the callee's. */
static uint64_t arguments_end(const struct frame *frame, const GArray *variables)
{
	uint64_t end = frame->cfa;

	if (!variables)
		return end;
	array_for_each(const struct variable, variable, variables)
		if (variable->is_argument && !variable->inlined_in &&
		    variable->home == HOME_MEMORY && variable->address - end < ARGUMENT_GAP_MAX &&
		    variable->size < UNNAMED_MAX)
			end = variable->address + variable->size;
	return end;
}

static uint64_t round_up(uint64_t address, unsigned int word_size)
{
	return (address + word_size - 1) / word_size * word_size;
}

static void find_extent(struct filling *filling, unsigned int index)
{
	const struct x86_abi *abi = filling->backtrace->abi;
	const struct frame *frame = filling->frame;
	struct range *extent = &filling->contents->extent;

	extent->start = frame->sp;
	extent->end = round_up(arguments_end(frame, filling->contents->variables), abi->word_size);
	filling->floor = frame->sp - MIN(frame->sp, VMVIEW_RED_ZONE);
	if (!frame->is_interrupted) {
		g_autoptr(GArray) passed =
			variables_locate(filling->unwinder, filling->backtrace, index - 1);

		extent->start =
			MAX(frame->sp, round_up(arguments_end(frame - 1, passed), abi->word_size));
		filling->floor = extent->start;
	}
}

static bool has_room(const struct filling *filling, uint64_t address, uint64_t size)
{
	const uint64_t end = filling->contents->extent.end;

	return address >= filling->floor && address < end && size <= end - address;
}

static struct slot *add_word(struct filling *filling, enum slot_kind kind, uint64_t address)
{
	struct slot slot = { address, filling->backtrace->abi->word_size, .kind = kind };
	GArray *slots = filling->contents->slots;

	slot.is_known = unwinder_read_word(filling->unwinder, filling->backtrace->thread, address,
					   &slot.word);
	g_array_append_val(slots, slot);
	return &g_array_index(slots, struct slot, slots->len - 1);
}

static uint64_t saved_address(const struct filling *filling, unsigned int number)
{
	const struct evaluation evaluation = { filling->unwinder, filling->backtrace,
					       filling->frame, .frame_base = UNKNOWN };
	const struct x86_abi *abi = filling->backtrace->abi;
	const struct frame *frame = filling->frame;
	struct location location;

	if (!spot_of(frame)->row) {
		if (number == abi->bp && frame->method == FRAME_POINTER)
			return frame->cfa - 2 * abi->word_size;
		return number == abi->ip ? frame->cfa - abi->word_size : UNKNOWN;
	}
	location = expression_locate(&evaluation, spot_of(frame)->row->rules[number]);
	return location.kind == LOCATION_MEMORY ? location.value : UNKNOWN;
}

static void add_saved(struct filling *filling)
{
	const struct x86_abi *abi = filling->backtrace->abi;
	const struct frame *frame = filling->frame;

	for (unsigned int number = 0; number < abi->count; number++) {
		const uint64_t address = saved_address(filling, number);
		const bool returns = number == abi->ip && frame->method != FRAME_SIGNAL;

		/* The rule for a register outlives the pop that restores it. */
		if (address < frame->sp || !has_room(filling, address, abi->word_size))
			continue;
		add_word(filling, returns ? SLOT_RETURN : SLOT_SAVED, address)->saved_register =
			abi->registers[number].name;
		if (number == abi->bp && frame_knows(frame, number) &&
		    frame->registers[number] == address)
			filling->contents->frame_pointer = address;
	}
}

static void add_canary(struct filling *filling)
{
	const struct thread *thread = filling->backtrace->thread;
	const struct x86_abi *abi = filling->backtrace->abi;
	const uint64_t address = x86_canary_address(filling->frame);
	struct slot *slot;
	uint64_t original;

	if (address < filling->frame->sp || !has_room(filling, address, abi->word_size))
		return;
	slot = add_word(filling, SLOT_CANARY, address);
	slot->is_overwritten =
		slot->is_known && x86_thread_pointer(thread) &&
		unwinder_read_word(filling->unwinder, thread,
				   x86_thread_pointer(thread) + abi->canary_offset, &original) &&
		original != slot->word;
}

static void add_variables(struct filling *filling)
{
	array_for_each(struct variable, variable, filling->contents->variables) {
		const struct slot slot = { variable->address, variable->size,
					   variable->is_argument ? SLOT_ARGUMENT : SLOT_LOCAL,
					   .variable = variable };

		variable->has_slot = variable->home == HOME_MEMORY && slot.size &&
				     has_room(filling, slot.address, slot.size);
		if (variable->has_slot)
			g_array_append_val(filling->contents->slots, slot);
	}
}

static void append_unnamed(GArray *slots, const struct slot *slot, unsigned int word_size)
{
	struct slot *above = slots->len ? &g_array_index(slots, struct slot, slots->len - 1) : NULL;

	if (above && above->kind == slot->kind && above->is_known == slot->is_known &&
	    !(above->word | slot->word) && MIN(above->size, slot->size) >= word_size) {
		above->address = slot->address;
		above->size += slot->size;
	} else {
		g_array_append_val(slots, *slot);
	}
}

static void fill_gap(const struct filling *filling, struct range gap, GArray *slots)
{
	const unsigned int word_size = filling->backtrace->abi->word_size;
	const uint64_t sp = filling->frame->sp;

	while (gap.start < gap.end) {
		struct slot slot = { .kind = gap.end <= sp ? SLOT_STALE : SLOT_UNNAMED };
		const uint64_t lowest = slot.kind == SLOT_STALE ? gap.start : MAX(gap.start, sp);

		slot.address = MAX(lowest, (gap.end - 1) / word_size * word_size);
		slot.is_known =
			gap.end - lowest <= UNNAMED_MAX &&
			unwinder_read(filling->unwinder, filling->backtrace->thread, slot.address,
				      &slot.word, gap.end - slot.address) == gap.end - slot.address;
		if (gap.end - lowest > UNNAMED_MAX)
			slot.address = lowest;
		else if (!slot.is_known)
			slot.address = MAX(lowest, page_down(slot.address));
		slot.size = gap.end - slot.address;
		append_unnamed(slots, &slot, word_size);
		gap.end = slot.address;
	}
}

static int slot_compare(const void *first, const void *second)
{
	const struct slot *a = first, *b = second;

	return (a->address < b->address) - (a->address > b->address);
}

/* A frame that changes stacks, as a signal's may, is only as long as what it is known to hold. */
static void trim_extent(const struct filling *filling, const GArray *named)
{
	const struct space *space = unwinder_space(filling->unwinder);
	const struct region *region = space_region_at(space, filling->frame->sp);
	struct range *extent = &filling->contents->extent;
	const struct slot *slots = (const struct slot *)named->data;

	if (filling->frame->method == FRAME_SIGNAL)
		extent->end = named->len ? slots->address + slots->size : extent->start;
	else if (region && region_is_accessible(region) && filling->frame->cfa > region->end)
		extent->start = named->len ? slots[named->len - 1].address : extent->end;
	extent->start = MIN(extent->start, extent->end);
}

static void fill_gaps(struct filling *filling, bool with_stale)
{
	struct frame_contents *contents = filling->contents;
	g_autoptr(GArray) named = contents->slots;
	uint64_t top;

	g_array_sort(named, slot_compare);
	trim_extent(filling, named);
	top = contents->extent.end;
	contents->slots = g_array_new(false, false, sizeof(struct slot));
	array_for_each(const struct slot, slot, named) {
		fill_gap(filling, (struct range){ slot->address + slot->size, top },
			 contents->slots);
		g_array_append_val(contents->slots, *slot);
		top = slot->address;
	}
	with_stale &= contents->extent.start == filling->frame->sp;
	fill_gap(filling,
		 (struct range){ with_stale ? filling->floor : contents->extent.start, top },
		 contents->slots);
}

struct frame_contents *frame_slots_read(struct unwinder *unwinder,
					const struct backtrace *backtrace, unsigned int index)
{
	const struct frame *frame = backtrace_frame(backtrace, index);
	struct frame_contents *contents = g_new0(struct frame_contents, 1);
	struct filling filling = { unwinder, backtrace, frame, .contents = contents };

	contents->frame_pointer = UNKNOWN;
	contents->slots = g_array_new(false, false, sizeof(struct slot));
	contents->variables = variables_read(unwinder, backtrace, index);
	contents->extent = (struct range){ frame->sp, frame->sp };
	if (frame->cfa == UNKNOWN)
		return contents;
	find_extent(&filling, index);
	if (frame->method == FRAME_SIGNAL)
		contents->extent.end = frame->sp + PAGE_BYTES;
	add_saved(&filling);
	add_canary(&filling);
	if (contents->variables)
		add_variables(&filling);
	fill_gaps(&filling, !index);
	return contents;
}
