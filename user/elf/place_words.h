/* SPDX-License-Identifier: GPL-2.0 */
/* Addresses in a few words. */
#ifndef ELF_PLACE_WORDS_H
#define ELF_PLACE_WORDS_H

#include "model/space.h"

/* "libc" for libc.so.6, "ld.so" for the interpreter. Interned. */
const char *object_short_name(const struct object *object);

/* "tls of thread 7", "large malloc block?" for a guess. The caller frees it. */
char *part_words(const struct part *part);

/*
 * "main+12", "libc printf+12", "libc .rodata", "heap"; NULL where nothing is mapped.
 * The caller frees it.
 */
char *place_words(const struct space *space, uint64_t address);

#endif
