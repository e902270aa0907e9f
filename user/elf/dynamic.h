/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a file tells the dynamic loader. Like the loader, this starts from the program
 * headers and needs no section table. Addresses are the image's.
 */
#ifndef ELF_DYNAMIC_H
#define ELF_DYNAMIC_H

#include <gelf.h>

#include "model/image.h"

/* In a symbol's version index: not the default version. */
#define VERSION_HIDDEN 0x8000

struct dynamic_symbol {
	const char *name; /* NULL for no symbol */
	const char *version; /* or NULL */
	uint64_t value, size;
	uint8_t type; /* STT_* */
	bool weak, defined, absolute;
};

/* Any table may be NULL. */
struct dynamic {
	const struct image *image;
	uint64_t start; /* of the dynamic section; 0 in a static program */
	const char *soname, *runpath; /* or NULL */
	GPtrArray *needed;
	bool bind_now;
	uint64_t got; /* DT_PLTGOT, or 0 */
	uint64_t debug; /* of the word where the loader leaves its r_debug, or 0 */
	const char *defect; /* what is wrong with the tables, or NULL */

	Elf_Data *rel, *rela, *relr, *plt;
	Elf_Data *strings, *symbols, *symbol_versions, *gnu_hash, *hash;
	GPtrArray *versions; /* names, by index */
	GHashTable *pages; /* of the file, as dynamic_file_word() has needed them */
	GArray *got_entries; /* relocations_got()'s */
};

/* Read once, and kept. NULL if the image's file is not at hand. */
struct dynamic *dynamic_load(const struct image *image);
void dynamic_forget(const struct image *image);

/* The file's bytes for these addresses, or NULL. They are read anew each time, and kept. */
Elf_Data *dynamic_file_bytes(const struct dynamic *dynamic, uint64_t address, uint64_t size,
			     Elf_Type type);
/* Up to 8 bytes as the file has them: 0 in bss. */
uint64_t dynamic_file_word(const struct dynamic *dynamic, uint64_t address, unsigned int size);

struct dynamic_symbol dynamic_symbol(const struct dynamic *dynamic, uint32_t index);

/* A symbol to look for in one object after another. */
struct wanted {
	const char *name, *version;
	uint32_t gnu_hash;
	bool accepts_stub; /* a fixed-address program's PLT stub can be a function's address */
};

struct wanted dynamic_want(const char *name, const char *version);
/* The definition that the loader would take from this object. `dynamic` may be NULL. */
bool dynamic_find(const struct dynamic *dynamic, const struct wanted *wanted,
		  struct dynamic_symbol *found);

#endif
