// SPDX-License-Identifier: GPL-2.0
#include "model/cause_x86.h"

#include "model/x86.h"

#define ENTRY_PRESENT (UINT64_C(1) << 0)
#define ENTRY_WRITE (UINT64_C(1) << 1)
/* With shadow stacks, a read-only entry keeps its dirty bit in bit 58. */
#define ENTRY_DIRTY (UINT64_C(1) << 6 | UINT64_C(1) << 58)
#define ENTRY_PROTNONE (UINT64_C(1) << 8)
#define ENTRY_SPECIAL (UINT64_C(1) << 9)
#define ENTRY_ADDRESS ((UINT64_C(1) << 46) - 1)

/* Swap areas count up from 0. Migration entries and markers take the last few types. */
#define SWAP_TYPE_SHIFT 59
#define SWAP_TYPES 22

#define HAS_BACKING (PROBE_FAULT_FILE | PROBE_FAULT_SHMEM | PROBE_FAULT_SPECIAL)

static uint64_t entry_frame(uint64_t entry, unsigned int shift, uint64_t address)
{
	const uint64_t inside = (UINT64_C(1) << shift) - 1;

	if (!(entry & ENTRY_PRESENT))
		return UNKNOWN;
	return ((entry & ENTRY_ADDRESS & ~inside) | (address & inside)) >> PAGE_BITS;
}

static enum cause cause_of_absence(const struct probe_fault *seen)
{
	const unsigned int flags = seen->flags;
	const bool write = flags & PROBE_FAULT_WRITE, major = flags & PROBE_FAULT_MAJOR;

	if (flags & PROBE_FAULT_SPECIAL)
		return CAUSE_OTHER;
	if (!(flags & HAS_BACKING)) {
		const bool borrowed = seen->after_shift == PAGE_BITS ?
					      seen->after & ENTRY_SPECIAL :
					      !(seen->after & (ENTRY_WRITE | ENTRY_DIRTY));

		return borrowed && !write ? CAUSE_ZERO_PAGE : CAUSE_DEMAND_ZERO;
	}
	if (write && !(flags & PROBE_FAULT_SHARED))
		return CAUSE_FILE_COPY;
	if (flags & PROBE_FAULT_SHMEM)
		return major ? CAUSE_SWAP_IN : CAUSE_SHMEM;
	return major ? CAUSE_FILE_READ : CAUSE_FILE_CACHED;
}

static enum cause cause_of_protection(const struct probe_fault *seen,
				      const struct fault_event *fault)
{
	/* Another thread was quicker. */
	if (!(seen->flags & PROBE_FAULT_WRITE) || (seen->before & ENTRY_WRITE))
		return CAUSE_OTHER;
	if (seen->flags & PROBE_FAULT_SHARED)
		return CAUSE_SHARED_WRITE;
	if (fault->old_frame == fault->new_frame)
		return CAUSE_COW_REUSE;
	/* In a private mapping of a file, only a page that was copied earlier is dirty. */
	if (seen->flags & HAS_BACKING)
		return seen->before & ENTRY_DIRTY ? CAUSE_COW_COPY : CAUSE_FILE_COPY;
	return seen->before & ENTRY_SPECIAL ? CAUSE_DEMAND_ZERO : CAUSE_COW_COPY;
}

static enum cause cause_of(const struct probe_fault *seen, const struct fault_event *fault)
{
	if (seen->flags & (PROBE_FAULT_SEGV | PROBE_FAULT_BUS))
		return seen->flags & PROBE_FAULT_SEGV ? CAUSE_SEGV : CAUSE_BUS;
	if (seen->flags & PROBE_FAULT_BLIND)
		return CAUSE_OTHER;
	if (!seen->before)
		return cause_of_absence(seen);
	if (seen->before & ENTRY_PRESENT)
		return cause_of_protection(seen, fault);
	if (seen->before & ENTRY_PROTNONE)
		return CAUSE_NUMA_HINT;
	return seen->before >> SWAP_TYPE_SHIFT < SWAP_TYPES ? CAUSE_SWAP_IN : CAUSE_OTHER;
}

static uint64_t pages_mapped(const struct probe_fault *seen)
{
	if (seen->flags & PROBE_FAULT_BLIND)
		return UNKNOWN;
	if (!(seen->after & ENTRY_PRESENT) || (seen->before & (ENTRY_PRESENT | ENTRY_PROTNONE)))
		return 0;
	if (seen->after_shift > PAGE_BITS)
		return UINT64_C(1) << (seen->after_shift - PAGE_BITS);
	/* Reclaim can take neighbours away meanwhile, and make the difference negative. */
	return seen->flags & PROBE_FAULT_COUNTED ? (uint64_t)MAX((int16_t)seen->pages, 1) : 1;
}

void cause_explain(const struct probe_fault *seen, struct fault_event *fault)
{
	const unsigned int flags = seen->flags;

	fault->address = seen->address;
	fault->ns = seen->started ? seen->header.time - seen->started : UNKNOWN;
	fault->major = flags & PROBE_FAULT_MAJOR;
	fault->access = flags & PROBE_FAULT_WRITE   ? ACCESS_WRITE :
			flags & PROBE_FAULT_EXECUTE ? ACCESS_EXECUTE :
						      ACCESS_READ;
	fault->mode = flags & PROBE_FAULT_ON_BEHALF ? MODE_ON_BEHALF :
		      flags & PROBE_FAULT_KERNEL    ? MODE_KERNEL :
						      MODE_USER;
	fault->old_frame = flags & PROBE_FAULT_BLIND ?
				   UNKNOWN :
				   entry_frame(seen->before, seen->before_shift, seen->address);
	fault->new_frame = entry_frame(seen->after, seen->after_shift, seen->address);
	fault->page_size = seen->after & ENTRY_PRESENT ? UINT64_C(1) << seen->after_shift : UNKNOWN;
	fault->pages = pages_mapped(seen);
	fault->cause = cause_of(seen, fault);
}
