/* SPDX-License-Identifier: GPL-2.0 */
#ifndef HEAP_SCRATCH_H
#define HEAP_SCRATCH_H

#include "heap/peek.h"

/*
 * Until libc's malloc works, the loader maps a few pages at a time for its records. They have no
 * header, so this guesses: small anonymous mappings that the loader's variables point into.
 */
void scratch_name(const struct peek *peek, struct space *space);

#endif
