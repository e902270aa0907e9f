/* SPDX-License-Identifier: GPL-2.0 */
/* Follows a bad address back through the instructions before the crash, to a name in the source. */
#ifndef CMD_X86_CULPRIT_H
#define CMD_X86_CULPRIT_H

#include "cmd/scene.h"
#include "model/crash.h"

/* The crash needs its attempt and its backtrace. A name is given only if its value fits. */
struct culprit x86_culprit_find(const struct scene *scene, const struct crash *crash);

#endif
