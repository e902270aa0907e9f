/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CMD_MAP_H
#define CMD_MAP_H

#include "cmd/command.h"

/* What 'vmview map --from PATH' does. Returns the exit status. */
int map_report(const char *path, const struct options *options);

#endif
