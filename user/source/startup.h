/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_STARTUP_H
#define SOURCE_STARTUP_H

#include "model/startup.h"
#include "source/target.h"

/* Where the environment's strings lie; empty if that is not known. */
struct range startup_environment_text(const struct target *target);
/* NULL if it is not in RAM, or the program has written over it. */
struct startup *startup_read(struct target *target);

#endif
