/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_SMAPS_H
#define SOURCE_SMAPS_H

#include "model/space.h"

/*
 * Adds the regions that overlap the range, from "smaps" or "maps" in a process's
 * directory. Sets errno on failure.
 */
bool smaps_load(int proc, const char *name, struct range range, struct space *space);

#endif
