/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ELF_SYMBOLS_H
#define ELF_SYMBOLS_H

#include "model/image.h"

/* Fills image->symbols, once, from the best table that there is. Returns the image. */
const struct image *symbols_load(struct image *image);

#endif
