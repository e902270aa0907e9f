/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ELF_CODE_H
#define ELF_CODE_H

#include "model/space.h"

/*
 * Copies an object's bytes at a run-time address from its file, for code whose page is not
 * in RAM yet. Returns how many there were, up to the end of the segment.
 */
size_t code_read(const struct object *object, uint64_t address, void *buffer, size_t size);

#endif
