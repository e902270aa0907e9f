/* SPDX-License-Identifier: GPL-2.0 */
/* Holds the module's records to what abi.h promises, so that no reader of them has to. */
#ifndef SOURCE_RECORD_H
#define SOURCE_RECORD_H

#include <vmview/abi.h>

#include "model/base.h"

/* What the records so far in one answer demand of the next. It starts as zeros. */
struct record_order {
	uint64_t vma_end, run_end, stack_end;
	bool has_name;
};

/* `room` is how many bytes there are from the record's start on. */
bool record_is_sound(const struct vmview_header *record, size_t room, struct record_order *order);

#endif
