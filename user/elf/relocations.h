/* SPDX-License-Identifier: GPL-2.0 */
/* What a file asks the loader to patch, its GOT and its PLT. Addresses are the image's. */
#ifndef ELF_RELOCATIONS_H
#define ELF_RELOCATIONS_H

#include "elf/dynamic.h"
#include "elf/x86_link.h"

struct relocation {
	uint64_t address;
	const struct relocation_type *type;
	int64_t addend; /* from the table or from the patched word, whichever has it */
	uint32_t symbol; /* for dynamic_symbol() */
	int32_t plt_index; /* -1 unless it is in the PLT's table */
	struct stub stub; /* for a GOT slot; its size is 0 if there is none */
};

/* All of them, as struct relocation, in the file's order. The caller frees the array. */
GArray *relocations_all(struct dynamic *dynamic);
/* Those that fill GOT slots or copy variables, ascending. The array lives as long as the image. */
const GArray *relocations_got(struct dynamic *dynamic);
/* Bisects relocations_got(). */
const struct relocation *relocation_at(struct dynamic *dynamic, uint64_t address);

struct lazy_slot {
	uint64_t address;
	const char *symbol, *version; /* they live as long as the image; version may be NULL */
};

/*
 * The JUMP_SLOT that the resolver fills for this index into the PLT's table. A 64-bit
 * stub pushes the index; a 32-bit one pushes the index times sizeof(Elf32_Rel).
 */
bool relocation_lazy_slot(const struct image *image, uint64_t index, struct lazy_slot *slot);
/*
 * The GOT word where the loader leaves its resolver's address if it binds the object
 * lazily, or 0. The word before it holds the object's link_map, which the PLT pushes.
 */
uint64_t relocation_resolver_slot(const struct image *image);

#endif
