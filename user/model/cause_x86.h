/* SPDX-License-Identifier: GPL-2.0 */
/* Why a fault happened, from its page-table entry before and after. */
#ifndef MODEL_CAUSE_X86_H
#define MODEL_CAUSE_X86_H

#include <vmview/events.h>

#include "model/event.h"

/* Fills in all but the names. It cannot see stack growth, nor a write to the huge zero page. */
void cause_explain(const struct probe_fault *seen, struct fault_event *fault);

#endif
