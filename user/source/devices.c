// SPDX-License-Identifier: GPL-2.0
#include "source/devices.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "source/smaps.h"

struct devices {
	int proc;
	/*
	 * NULL until regions are noted. VMVIEW_VMA_DEVICE marks those known to be a device's, and
	 * VMVIEW_VMA_FILE without it those not yet looked into.
	 */
	struct space *suspects;
};

struct devices *devices_new(int proc)
{
	return g_memdup2(&(struct devices){ proc, NULL }, sizeof(struct devices));
}

void devices_free(struct devices *devices)
{
	g_clear_pointer(&devices->suspects, space_free);
	g_free(devices);
}

void devices_note(struct devices *devices, const struct space *space, bool flagged)
{
	g_clear_pointer(&devices->suspects, space_free);
	devices->suspects = space_new();
	for (unsigned int i = 0; i < space->regions->len; i++)
		if (space_region(space, i)->flags & (flagged ? VMVIEW_VMA_DEVICE : VMVIEW_VMA_FILE))
			space_add_region(devices->suspects, space_region(space, i));
}

/* Only smaps has the flags, and it walks every page table. */
static bool consult_smaps(struct devices *devices)
{
	g_autoptr(GHashTable) merged = g_hash_table_new(NULL, NULL);
	AUTO(space) space = space_new();

	if (!smaps_load(devices->proc, "smaps", RANGE_ALL, space, merged))
		return false;
	devices_note(devices, space, true);
	return true;
}

/* The file systems in which drivers have regular files, such as sysfs, have no blocks. */
static bool is_stored_file(int proc, const struct region *region)
{
	g_autofree char *path = g_strconcat("root", region->path, NULL);
	const int handle = openat(proc, path, O_PATH | O_CLOEXEC);
	struct statfs system;
	struct stat status;
	bool stored;

	if (handle < 0)
		return false;
	stored = !fstat(handle, &status) && status.st_ino == region->inode &&
		 S_ISREG(status.st_mode) && !fstatfs(handle, &system) && system.f_blocks;
	close(handle);
	return stored;
}

/* The first region in the range that is not known to be harmless, or NULL. */
static const struct region *first_suspect(const struct devices *devices, struct range range)
{
	const struct space *suspects = devices->suspects;

	for (unsigned int i = space_region_index(suspects, range.start);
	     i < suspects->regions->len && space_region(suspects, i)->start < range.end; i++) {
		struct region *region = space_region(suspects, i);

		if ((region->flags & VMVIEW_VMA_DEVICE) ||
		    ((region->flags & VMVIEW_VMA_FILE) && !is_stored_file(devices->proc, region)))
			return region;
		region->flags &= ~VMVIEW_VMA_FILE;
	}
	return NULL;
}

size_t devices_distance(struct devices *devices, uint64_t address, size_t size)
{
	const struct range range = { address, address + size };
	const struct region *suspect;

	if (!size || (!devices->suspects && !consult_smaps(devices)))
		return 0;
	suspect = first_suspect(devices, range);
	if (suspect && !(suspect->flags & VMVIEW_VMA_DEVICE) && consult_smaps(devices))
		suspect = first_suspect(devices, range);
	return suspect ? MAX(suspect->start, address) - address : size;
}
