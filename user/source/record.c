// SPDX-License-Identifier: GPL-2.0
#include "source/record.h"

#include "model/x86.h"

static bool follows(uint64_t *floor, uint64_t start, uint64_t end, uint64_t unit)
{
	const bool sound = *floor <= start && start < end && (start | end) % unit == 0;

	*floor = end;
	return sound;
}

static bool vma_is_sound(const struct vmview_vma *vma, size_t rest, struct record_order *order)
{
	if (!(vma->flags & VMVIEW_VMA_SAME_NAME))
		order->has_name = rest && vma->name[0];
	return follows(&order->vma_end, vma->start, vma->end, PAGE_BYTES) &&
	       vma->page_shift <= LARGEST_PAGE_BITS && (!rest || !vma->name[rest - 1]) &&
	       (order->has_name || !(vma->flags & VMVIEW_VMA_FILE));
}

static bool run_is_sound(const struct vmview_run *run, struct record_order *order)
{
	return follows(&order->run_end, run->start, run->end, PAGE_BYTES) &&
	       run->state <= VMVIEW_STATE_DEVICE && run->page_shift <= LARGEST_PAGE_BITS;
}

static bool translation_is_sound(const struct vmview_translation *walk)
{
	return (walk->levels == 4 || walk->levels == VMVIEW_MAX_LEVELS) &&
	       walk->depth <= walk->levels;
}

static bool stack_is_sound(const struct vmview_stack_bytes *stack, size_t rest,
			   struct record_order *order)
{
	return follows(&order->stack_end, stack->start, stack->end, sizeof(uint64_t)) &&
	       stack->end - stack->start <= rest;
}

/* `rest` is how many bytes follow the fixed fields. */
static bool fields_are_sound(const void *record, size_t rest, struct record_order *order)
{
	const struct vmview_thread *thread = record;

	switch (((const struct vmview_header *)record)->type) {
	case VMVIEW_RECORD_VMA:
		return vma_is_sound(record, rest, order);
	case VMVIEW_RECORD_RUN:
		return run_is_sound(record, order);
	case VMVIEW_RECORD_TRANSLATION:
		return translation_is_sound(record);
	case VMVIEW_RECORD_THREAD:
		order->stack_end = 0;
		return memchr(thread->comm, '\0', sizeof(thread->comm));
	case VMVIEW_RECORD_KERNEL_FRAME:
		return rest && !((const struct vmview_kernel_frame *)record)->symbol[rest - 1];
	case VMVIEW_RECORD_CHAIN:
		return ((const struct vmview_chain *)record)->count <=
		       rest / sizeof(struct vmview_link);
	case VMVIEW_RECORD_STACK_BYTES:
		return stack_is_sound(record, rest, order);
	default:
		return true;
	}
}

bool record_is_sound(const struct vmview_header *record, size_t room, struct record_order *order)
{
	static const size_t fixed_sizes[] = {
		[VMVIEW_RECORD_PROCESS] = sizeof(struct vmview_process),
		[VMVIEW_RECORD_VMA] = sizeof(struct vmview_vma),
		[VMVIEW_RECORD_RUN] = sizeof(struct vmview_run),
		[VMVIEW_RECORD_TRANSLATION] = sizeof(struct vmview_translation),
		[VMVIEW_RECORD_THREAD] = sizeof(struct vmview_thread),
		[VMVIEW_RECORD_KERNEL_FRAME] = sizeof(struct vmview_kernel_frame),
		[VMVIEW_RECORD_CHAIN] = sizeof(struct vmview_chain),
		[VMVIEW_RECORD_STACK_BYTES] = sizeof(struct vmview_stack_bytes),
	};
	size_t fixed;

	if (room < sizeof(*record) || record->size > room || record->size % sizeof(uint64_t))
		return false;
	fixed = record->type < G_N_ELEMENTS(fixed_sizes) ? fixed_sizes[record->type] : 0;
	return record->size >= MAX(fixed, sizeof(*record)) &&
	       fields_are_sound(record, record->size - fixed, order);
}
