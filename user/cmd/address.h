/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CMD_ADDRESS_H
#define CMD_ADDRESS_H

#include "source/target.h"
#include "view/addr.h"

/* An address as people type it: hexadecimal or a symbol, with an optional +OFFSET. */
bool address_resolve(const struct space *space, const char *text, uint64_t *address,
		     GError **error);
/* The same as struct place: one, or for a thread-local variable one for each thread, or none. */
GArray *address_places(struct target *target, const struct space *space, const char *text,
		       GError **error);
/* All of a finding but its `others`. The runs of the space are replaced. */
bool address_examine(struct target *target, struct space *space, const struct place *place,
		     struct finding *finding, GError **error);
/* Of the file that the region maps; UNKNOWN if it maps none, or is NULL. */
uint64_t address_file_size(const struct target *target, const struct region *region);

#endif
