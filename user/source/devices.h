/* SPDX-License-Identifier: GPL-2.0 */
/* Which of a process's mappings are a device's, as far as /proc tells, asking as little as it can.
 */
#ifndef SOURCE_DEVICES_H
#define SOURCE_DEVICES_H

#include "model/space.h"

/* It borrows the descriptor of /proc/PID. */
struct devices *devices_new(int proc);
void devices_free(struct devices *devices);

/* Takes in a fresh list of all regions. It is `flagged` if it came from smaps and not from maps. */
void devices_note(struct devices *devices, const struct space *space, bool flagged);
/* How many of these bytes come before the first that is, or may be, a device's. */
size_t devices_distance(struct devices *devices, uint64_t address, size_t size);

#endif
