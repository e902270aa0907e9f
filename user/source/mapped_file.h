/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_MAPPED_FILE_H
#define SOURCE_MAPPED_FILE_H

#include "model/space.h"

/*
 * Opens the very file that a region maps, even if it has been deleted or replaced or
 * lies in another mount namespace. `proc` is the process's directory in /proc, or -1
 * once it has gone. Anything but a regular file fails with ENOEXEC, unopened.
 */
int mapped_file_open(int proc, const struct region *region, GError **error);

#endif
