/* SPDX-License-Identifier: GPL-2.0 */
/* How what the probes report changes a layout. */
#ifndef MODEL_MAPPING_H
#define MODEL_MAPPING_H

#include <vmview/events.h>

#include "model/event.h"
#include "model/layout.h"

struct region mapping_region(const struct probe_map *seen);
enum map_change mapping_change(const struct probe_map *seen);
/* Before the region is put in: whether it is a stack that has grown. */
bool mapping_is_growth(const struct space *space, const struct region *region);

/*
 * Follows munmap, mremap, shmdt and brk, which began at the time given.
 * Returns true, and the region, if the call moved or resized one.
 */
bool mapping_follow_call(struct layout *layout, const struct syscall_event *call, uint64_t began,
			 struct region *moved);

#endif
