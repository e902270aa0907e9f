/* SPDX-License-Identifier: GPL-2.0 */
/* Finds where in a process the tracer's breakpoints belong. */
#ifndef CMD_LANDMARKS_H
#define CMD_LANDMARKS_H

#include "source/milestones.h"
#include "source/target.h"

/* Where the loader's resolver ends, with its answer in hand; or 0. The space is named. */
uint64_t landmarks_binding(struct target *target, const struct space *space);
/* Until the libraries are loaded, only `binding` is looked for. */
struct landmarks landmarks_find(pid_t pid, bool loaded);

#endif
