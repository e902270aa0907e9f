/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_TOUCH_H
#define MODEL_TOUCH_H

#include "model/space.h"

/*
 * What the kernel would do if the process touched this address now, as a sentence;
 * NULL if nothing, or if that cannot be told. `page` is the run of its one page.
 */
const char *touch_outcome(const struct space *space, uint64_t address, const struct run *page,
			  bool past_end_of_file);

#endif
