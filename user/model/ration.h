/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace may meet new paths and names for as long as it runs, and its sinks keep those that they
 * are given. So it has a ration of each. Apart, so that a flood of files costs no function its
 * name.
 */
#ifndef MODEL_RATION_H
#define MODEL_RATION_H

#include "model/base.h"

#define RATION_MIB 8

/* Until this is called there is no limit. */
void rations_begin(void);
/* Whether a path or a name has been refused. */
bool rations_ran_out(void);

/* As intern(), but a new name that there is no room for is NULL. */
const char *ration_name(const char *name);
/* The same, but such a path becomes "DIRECTORY/?", or failing that "?". */
const char *ration_path(const char *path);

#endif
