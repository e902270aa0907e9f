/* SPDX-License-Identifier: GPL-2.0 */
/* /proc as a source: whatever the user may see, with no module. */
#ifndef SOURCE_PROCFS_H
#define SOURCE_PROCFS_H

#include "source/target.h"

/* `remedy` says why the module is not the source, and what to do about it. */
bool procfs_attach(struct target *target, const char *remedy, GError **error);

#endif
