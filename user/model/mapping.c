// SPDX-License-Identifier: GPL-2.0
#include "model/mapping.h"

#include <sys/mman.h>

#include "model/ration.h"
#include "model/syscall.h"

static const char *path_join(const struct probe_map *seen)
{
	char path[sizeof(seen->names) + 1], *start = path + sizeof(path) - 1;

	*start = '\0';
	for (const char *name = seen->names; name < seen->names + seen->length;) {
		const size_t length = strlen(name);

		/* The root of a file system that is mounted nowhere has a name of its own. */
		if (!g_str_equal(name, "/")) {
			start = memcpy(start - length, name, length);
			*--start = '/';
		}
		name += length + 1;
	}
	return ration_path(start);
}

static const char *path_of(const struct probe_map *seen)
{
	switch (seen->kind) {
	case PROBE_MAP_HEAP:
		return intern("[heap]");
	case PROBE_MAP_STACK:
		return intern("[stack]");
	case PROBE_MAP_SPECIAL:
		return intern(seen->length && *seen->names == '[' ? seen->names : "[special]");
	case PROBE_MAP_FILE:
		return path_join(seen);
	default:
		return NULL;
	}
}

struct region mapping_region(const struct probe_map *seen)
{
	return (struct region){ .start = seen->start,
				.end = seen->end,
				.offset = seen->offset,
				.inode = seen->inode,
				.major = seen->major,
				.minor = seen->minor,
				.flags = seen->flags,
				.page_shift = PAGE_BITS,
				.path = path_of(seen) };
}

bool mapping_is_growth(const struct space *space, const struct region *region)
{
	const struct region *old = space_region_at(space, region->end - 1);

	return old && (old->flags & region->flags & VMVIEW_VMA_GROWSDOWN) &&
	       !space_region_at(space, region->start);
}

enum map_change mapping_change(const struct probe_map *seen)
{
	const bool protect = seen->syscall != PROBE_NO_SYSCALL &&
			     strstr(syscall_name(seen->compat ? 4 : 8, seen->syscall), "mprotect");

	return protect ? MAP_CHANGE_PROTECT : MAP_CHANGE_NEW;
}

static struct range pages_of(uint64_t start, uint64_t size)
{
	return (struct range){ start, start + page_up(size) };
}

static bool follow_mremap(struct layout *layout, const struct syscall_event *call, uint64_t began,
			  struct region *moved)
{
	const struct region *old = space_region_at(layout->space, call->args[0]);

	if (!old)
		return false;
	*moved = *old;
	if (old->flags & VMVIEW_VMA_FILE)
		moved->offset += call->args[0] - old->start;
	moved->start = (uint64_t)call->result;
	moved->end = moved->start + page_up(call->args[2]);
	if (!(call->args[3] & MREMAP_DONTUNMAP))
		layout_unmap(layout, pages_of(call->args[0], call->args[1]), began);
	layout_map(layout, moved, began + call->ns);
	return true;
}

static void unmap_to_end(struct layout *layout, uint64_t address, const char *prefix,
			 uint64_t began)
{
	const struct region *region = space_region_at(layout->space, address);

	if (region && region->path && g_str_has_prefix(region->path, prefix))
		layout_unmap(layout, (struct range){ address, region->end }, began);
}

bool mapping_follow_call(struct layout *layout, const struct syscall_event *call, uint64_t began,
			 struct region *moved)
{
	if (!call->entered || !call->returned || syscall_error(call->result))
		return false;
	if (g_str_equal(call->name, "munmap"))
		layout_unmap(layout, pages_of(call->args[0], call->args[1]), began);
	else if (g_str_equal(call->name, "brk"))
		unmap_to_end(layout, page_up((uint64_t)call->result), "[heap]", began);
	else if (g_str_equal(call->name, "shmdt"))
		unmap_to_end(layout, call->args[0], "/SYSV", began);
	else if (g_str_equal(call->name, "mremap"))
		return follow_mremap(layout, call, began, moved);
	return false;
}
