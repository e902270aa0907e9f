/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_ZERO_PAGE_H
#define SOURCE_ZERO_PAGE_H

#include "model/base.h"

/* Small or huge. Needs root. */
bool frame_is_zero_page(uint64_t frame);

#endif
