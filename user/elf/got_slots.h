/* SPDX-License-Identifier: GPL-2.0 */
/* What the words that the loader patches hold now, and what that means. */
#ifndef ELF_GOT_SLOTS_H
#define ELF_GOT_SLOTS_H

#include "elf/linkage.h"
#include "elf/relocations.h"

enum resolution {
	RESOLUTION_UNREAD, /* its page is not in RAM, or may not be read */
	RESOLUTION_WAITING, /* it leads back into the PLT */
	RESOLUTION_UNRELOCATED, /* the loader has not come to it yet */
	RESOLUTION_DEFINITION,
	RESOLUTION_IFUNC,
	RESOLUTION_COPY, /* the executable's copy of a library's variable */
	RESOLUTION_STUB, /* the executable's PLT stub, standing in as the function's address */
	RESOLUTION_NOWHERE, /* a weak symbol that nothing defines */
	RESOLUTION_RELATIVE,
	RESOLUTION_TLS,
	RESOLUTION_ELSEWHERE, /* not what the relocation gives: it has been overwritten */
	RESOLUTION_PLAIN, /* nothing is claimed about the value */
};

struct got_slot {
	uint64_t address; /* in the process */
	struct relocation relocation; /* its type is NULL for a constant */
	const char *symbol, *version; /* or NULL */
	uint64_t in_file, value;
	uint64_t size; /* of a copied variable */
	enum resolution resolution;
	bool writable;
	bool predicted; /* the provider follows from the rules of lookup, not from the value */
	const struct linked *provider; /* whose definition it is; for a copy, the original's */
	const struct linked *displaced; /* whose it would be but for interposition, or NULL */

	/* Where the value points, if the symbol does not say it all. */
	const struct linked *holder;
	const char *pointee;
	uint64_t pointee_offset; /* from the pointee, or else from the holder's bias */
};

/* Fills linked->got, ->copies and ->constants: the GOT's words that have no relocation. */
void slots_read_got(struct linkage *linkage, struct linked *linked);
/* Fills linked->relocations. */
void slots_read_relocations(struct linkage *linkage, struct linked *linked);

static inline bool slot_is(const struct got_slot *slot, enum relocation_kind kind)
{
	return slot->relocation.type && slot->relocation.type->kind == kind;
}

/* What the loader adds to the symbol. With -z mark-plt, a JUMP_SLOT's addend is only a remark. */
static inline int64_t slot_addend(const struct got_slot *slot)
{
	return slot_is(slot, RELOCATION_JUMP_SLOT) ? 0 : slot->relocation.addend;
}

/* "waiting", "bound", or NULL if unknown. */
const char *slot_state(const struct got_slot *slot);
/* Why the slot is unread: "swapped", "absent", "unmapped" or "unreadable". It needs the runs. */
const char *slot_obstacle(const struct space *space, const struct got_slot *slot);

#endif
