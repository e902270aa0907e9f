/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_ACTIVITY_H
#define SOURCE_ACTIVITY_H

#include "model/activity.h"
#include "model/thread.h"
#include "source/target.h"

/* Fills in all but the lock's name and whether it is deadlocked. */
void activity_read(struct target *target, const struct thread *thread, struct activity *activity);

#endif
