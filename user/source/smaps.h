/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_SMAPS_H
#define SOURCE_SMAPS_H

#include "model/space.h"

/*
 * Adds the regions that overlap the range, from "smaps" or "maps" in a process's
 * directory. `merged` gets the KSM bytes of those that have any, by their start; for
 * "maps" it may be NULL.
 * Sets errno on failure.
 */
bool smaps_load(int proc, const char *name, struct range range, struct space *space,
		GHashTable *merged);

#endif
