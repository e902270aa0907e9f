// SPDX-License-Identifier: GPL-2.0
#include "model/overflow.h"

#define RECURSION_MIN 16

static bool is_writable(const struct space *space, uint64_t address)
{
	const struct region *region = space_region_at(space, address);

	return region && (region->flags & VMVIEW_VMA_WRITE);
}

/* A large frame can put the stack pointer anywhere, so go by where its callers are. */
static const struct region *stack_find(const struct crash *crash)
{
	const struct space *space = crash->space;

	array_for_each(const struct frame, frame, crash->backtrace->frames)
		if (frame->cfa != UNKNOWN && frame->cfa > crash->registers.sp &&
		    is_writable(space, frame->cfa - 1))
			return space_region_at(space, frame->cfa - 1);
	for (unsigned int i = space_region_index(space, crash->attempt.address);
	     i < space->regions->len; i++) {
		const struct region *region = space_region(space, i);

		if (region->flags & VMVIEW_VMA_WRITE)
			return region->start < crash->registers.sp + MIB ? region : NULL;
	}
	return NULL;
}

static uint64_t frame_size(const struct frame *frame)
{
	return frame->cfa != UNKNOWN && frame->cfa > frame->sp ? frame->cfa - frame->sp : 0;
}

static uint64_t function_of(const struct frame *frame)
{
	return frame->code->function ? frame->code->function_start : frame->pc;
}

struct tenant {
	const struct frame *innermost;
	unsigned int calls;
	uint64_t bytes;
};

/* Counts by function, not by pc: a recursion may call itself from several places. */
static void tenant_find(const struct backtrace *backtrace, struct overflow *overflow)
{
	g_autoptr(GHashTable) tenants = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const struct tenant *largest = NULL, *other;
	GHashTableIter each;

	array_for_each(const struct frame, frame, backtrace->frames) {
		void *key = GSIZE_TO_POINTER(function_of(frame));
		struct tenant *tenant = g_hash_table_lookup(tenants, key);

		if (!tenant) {
			tenant = g_new0(struct tenant, 1);
			tenant->innermost = frame;
			g_hash_table_insert(tenants, key, tenant);
		}
		tenant->calls++;
		tenant->bytes += frame_size(frame);
		if (!largest || tenant->bytes > largest->bytes)
			largest = tenant;
	}
	if (!largest)
		return;
	overflow->frame = largest->innermost;
	overflow->calls = largest->calls;
	g_hash_table_iter_init(&each, tenants);
	while (g_hash_table_iter_next(&each, NULL, (void **)&other)) {
		if (other == largest || (other->calls > RECURSION_MIN &&
					 RECURSION_MIN * other->calls > largest->calls)) {
			overflow->helpers += other != largest;
			overflow->bytes += other->bytes;
		}
	}
}

bool overflow_find(const struct crash *crash, struct overflow *overflow)
{
	const uint64_t address = crash->attempt.address, sp = crash->registers.sp;
	const struct region *stack = stack_find(crash);
	const uint64_t limit = crash->space->process.stack_limit;

	/* The red zone, a push and a probe lie a little below the stack pointer. */
	if (!stack || address >= stack->start || address + PAGE_BYTES < sp ||
	    crash->attempt.access == ACCESS_EXECUTE || x86_pops(&crash->instruction))
		return false;
	*overflow = (struct overflow){ stack->start, stack->end - stack->start,
				       .is_main = !g_strcmp0(stack->path, "[stack]") };
	if (overflow->is_main && limit < stack->end && address < stack->end - page_down(limit)) {
		overflow->size = page_down(limit);
		overflow->floor = stack->end - overflow->size;
	} else if (crash->thread_pointer - stack->start < overflow->size) {
		/* The kernel may have merged it with the mapping above. */
		overflow->size = page_up(crash->thread_pointer) - stack->start;
	}
	tenant_find(crash->backtrace, overflow);
	return true;
}
