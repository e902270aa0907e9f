/* SPDX-License-Identifier: GPL-2.0 */
/* Joins a target to the code that names its memory. */
#ifndef CMD_NAMING_H
#define CMD_NAMING_H

#include "source/target.h"

/* Finds the ELF objects and gives each region its role and parts. */
void naming_objects(struct target *target, struct space *space);
/* target_load() of the whole address space, and every name that can be found for it. */
struct space *naming_load(struct target *target, enum vmview_query detail, GError **error);

#endif
