/* SPDX-License-Identifier: GPL-2.0 */
/* What the value in a GOT slot or a relocated word means. */
#ifndef VIEW_GOT_WORDS_H
#define VIEW_GOT_WORDS_H

#include "elf/got_slots.h"

/* "libc, GLIBC_2.2.5", "not called yet; in libc". `linked` is the object that has the slot. */
void got_slot_append_meaning(GString *text, const struct space *space, const struct linked *linked,
			     const struct got_slot *slot);

#endif
