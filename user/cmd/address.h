/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CMD_ADDRESS_H
#define CMD_ADDRESS_H

#include "elf/place.h"
#include "source/target.h"

/* An address as people type it: hexadecimal or a symbol, with an optional +OFFSET. */
bool address_resolve(const struct space *space, const char *text, uint64_t *address,
		     GError **error);
/* The same as struct place: one, or for a thread-local variable one for each thread, or none. */
GArray *address_places(struct target *target, const struct space *space, const char *text,
		       GError **error);

#endif
