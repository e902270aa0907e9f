/* SPDX-License-Identifier: GPL-2.0 */
/* Snapshot files, and a snapshot as a source. */
#ifndef SOURCE_SNAPSHOT_H
#define SOURCE_SNAPSHOT_H

#include "source/target.h"

/* The file appears whole, or whatever was there before stays. */
bool snapshot_write(const char *path, struct space *space, GError **error);
/* Whether the open file is seen not to be one. A pipe cannot be looked into. */
bool snapshot_is_ruled_out(int fd);
struct space *snapshot_read(const char *path, GError **error);
struct target *snapshot_open(const char *path, GError **error);

#endif
