/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_VERDICT_H
#define VIEW_VERDICT_H

#include "model/crash.h"

/* From a crash's facts: sets its verdict, sentence and evidence, and adds remarks. */
void verdict_reach(struct crash *crash);

#endif
