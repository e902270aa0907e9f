// SPDX-License-Identifier: GPL-2.0
/* Preloaded, it makes any program that calls sync() into a target for the heap's tests. */
#include "heap_truth.h"

static __attribute__((constructor)) void prepare(void)
{
	heap_truth_prepare();
}

void sync(void)
{
	heap_truth_tell();
}
