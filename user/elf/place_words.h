/* SPDX-License-Identifier: GPL-2.0 */
/* Addresses in a few words. */
#ifndef ELF_PLACE_WORDS_H
#define ELF_PLACE_WORDS_H

#include "model/space.h"

/* "libc" for libc.so.6, "ld.so" for the interpreter. Interned. */
const char *object_short_name(const struct object *object);

/*
 * "main+12", "libc printf+12", "libc .rodata", "heap"; NULL where nothing is mapped.
 * The caller frees it.
 */
char *place_words(const struct space *space, uint64_t address);

#endif
