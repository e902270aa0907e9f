/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MODEL_SHARER_H
#define MODEL_SHARER_H

#include "model/base.h"

/* Another mapping of a frame. */
struct sharer {
	pid_t pid;
	const char *comm; /* interned */
	uint64_t page; /* its address in that process */
};

#endif
