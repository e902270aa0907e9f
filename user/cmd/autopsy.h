/* SPDX-License-Identifier: GPL-2.0 */
/* Gathers the facts of a crash from the program, while it is still whole. */
#ifndef CMD_AUTOPSY_H
#define CMD_AUTOPSY_H

#include "cmd/scene.h"
#include "model/crash.h"
#include "source/tracee.h"

/*
 * `fatal` is the signal that will kill the held tracee. `handled` is the last fault that
 * went to a handler, or has no tid. The crash points into the scene and the thread.
 */
struct crash *autopsy_perform(const struct scene *scene, struct thread *thread,
			      const struct stop *fatal, const struct stop *handled);

#endif
