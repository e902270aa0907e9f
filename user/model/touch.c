// SPDX-License-Identifier: GPL-2.0
#include "model/touch.h"

static const char *touch_unmapped(const struct space *space, uint64_t address)
{
	const struct process *process = &space->process;
	const unsigned int index = space_region_index(space, address);
	const struct region *above =
		index < space->regions->len ? space_region(space, index) : NULL;
	/* The kernel keeps this much free below a stack, by default. */
	const uint64_t floor = index ? space_region(space, index - 1)->end + MIB : 0;

	if (!x86_is_canonical(address, process->levels))
		return "The address is not canonical: the CPU refuses it before any table is read, and the process gets SIGSEGV.";
	if (address >= x86_kernel_start(process->levels))
		return "This half belongs to the kernel: a touch from user code gets SIGSEGV.";
	if (above && !g_strcmp0(above->path, "[stack]") && address >= floor &&
	    above->end - page_down(address) <= process->stack_limit)
		return "A touch would grow the stack down to here.";
	return "No mapping holds it: a touch gets SIGSEGV.";
}

static const char *touch_absent(const struct region *region, enum role role)
{
	const bool writable = region->flags & VMVIEW_VMA_WRITE;

	if (role == ROLE_VDSO || role == ROLE_KERNEL || (region->flags & VMVIEW_VMA_DEVICE))
		return "A touch would fault, and the kernel or a driver would supply the page.";
	if (role == ROLE_SHARED)
		return "A touch would map the shared page, making a zeroed one if nobody has yet.";
	if (region->flags & VMVIEW_VMA_HUGETLB)
		return "A touch would map a whole page from the hugetlb pool.";
	if (!(region->flags & VMVIEW_VMA_FILE) || role == ROLE_ANON)
		return writable ?
			       "A read would map the shared zero page; a write would get a new, zeroed page." :
			       "A read would map the shared zero page; a write gets SIGSEGV.";
	if (!writable)
		return "A read would map the file's page, from the disk if it is not cached; a write gets SIGSEGV.";
	if (region->flags & VMVIEW_VMA_SHARED)
		return "A touch would map the file's page, from the disk if it is not cached; a write changes the file.";
	return "A read would map the file's page, from the disk if it is not cached; a write would get a private copy of it.";
}

static const char *touch_present(const struct region *region, const struct run *page)
{
	if (page->flags & VMVIEW_PAGE_PROTNONE)
		return "The next touch faults only to tell the kernel who uses the page.";
	if (!(region->flags & VMVIEW_VMA_WRITE))
		return "A write gets SIGSEGV.";
	if (region->flags & VMVIEW_VMA_SHARED)
		return NULL;
	if (page->state == VMVIEW_STATE_ZERO)
		return "It was read but never written. A write would get a new, zeroed page.";
	if (page->state == VMVIEW_STATE_FILE ||
	    (page->flags & (VMVIEW_PAGE_SHARED | VMVIEW_PAGE_KSM)))
		return "A write would fault, and get a private copy of the page.";
	if (page->known & ~page->flags & VMVIEW_PAGE_WRITE)
		return "A write would fault, but nobody else maps the page now, so the kernel may just make it writable.";
	return NULL;
}

const char *touch_outcome(const struct space *space, uint64_t address, const struct run *page,
			  bool past_end_of_file)
{
	const struct region *region = space_region_at(space, address);

	if (!region)
		return touch_unmapped(space, address);
	if (!region_is_accessible(region) || (page->flags & VMVIEW_PAGE_GUARD))
		return "No access is allowed here: a touch gets SIGSEGV.";
	switch (page->state) {
	case VMVIEW_STATE_ABSENT:
		return past_end_of_file ? "It lies past the end of the file: a touch gets SIGBUS." :
					  touch_absent(region, region->role);
	case VMVIEW_STATE_SWAP:
		return "A touch would fault, and bring the page back from swap.";
	case VMVIEW_STATE_MIGRATING:
		return "A touch would wait until the kernel has moved the page to its new frame.";
	case VMVIEW_STATE_MARKER:
		return "A touch would fault, and the marker (userfaultfd's, or poison) decides what follows.";
	case VMVIEW_STATE_DEVICE:
	case STATE_UNKNOWN:
		return NULL;
	default:
		return touch_present(region, page);
	}
}
