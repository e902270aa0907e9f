/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ELF_SYMBOLS_H
#define ELF_SYMBOLS_H

#include "model/image.h"

/* Fills image->symbols, once, from the best table that there is. Returns the image. */
const struct image *symbols_load(struct image *image);
/*
 * As image_symbol_at(), for code that wants only a few names: the first few are found without
 * sorting the table, which for libc costs more than a whole backtrace. The name is NULL if none.
 */
struct symbol symbols_find(struct image *image, uint64_t address);

#endif
