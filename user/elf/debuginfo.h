/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF, opened on first use. Addresses are the image's. */
#ifndef ELF_DEBUGINFO_H
#define ELF_DEBUGINFO_H

#include <elfutils/libdw.h>

#include "model/image.h"

struct source_line {
	const char *file; /* NULL if unknown; lives as long as the image */
	int line;
};

/* From the file or its separate debug file; NULL if there is none. */
Dwarf *debuginfo_open(const struct image *image);
/* The compilation unit whose code holds the address. */
bool debuginfo_unit_at(const struct image *image, uint64_t address, Dwarf_Die *unit);
struct source_line debuginfo_line_at(const struct image *image, uint64_t address);

#endif
