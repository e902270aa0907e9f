/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CMD_ADDRESS_H
#define CMD_ADDRESS_H

#include "model/space.h"

/* An address as people type it: hexadecimal or a symbol, with an optional +OFFSET. */
bool address_resolve(const struct space *space, const char *text, uint64_t *address,
		     GError **error);

#endif
