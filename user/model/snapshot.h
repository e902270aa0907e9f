/* SPDX-License-Identifier: GPL-2.0 */
/* A named address space as bytes, and back. docs/snapshots.md gives the format. */
#ifndef MODEL_SNAPSHOT_H
#define MODEL_SNAPSHOT_H

#include "model/space.h"

#define SNAPSHOT_MAGIC "vmview snapshot\n"
#define SNAPSHOT_VERSION 1

/* Every object's symbols must be loaded. NULL for a space that would not decode. */
GByteArray *snapshot_encode(struct space *space);
/* NULL if the bytes are not a sound address space. Unlike a live one, it owns its images. */
struct space *snapshot_decode(const uint8_t *bytes, size_t size);

#endif
