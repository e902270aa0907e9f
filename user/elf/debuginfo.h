/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF, opened on first use. Addresses are the image's. */
#ifndef ELF_DEBUGINFO_H
#define ELF_DEBUGINFO_H

#include <elfutils/libdw.h>

#include "model/backtrace.h"

/* libdw reads and unpacks all of a file's DWARF at once: for libc, more than most commands cost. */
enum debug_reach {
	DEBUG_SMALL, /* as DEBUG_NEAR, but only where there is little of it */
	DEBUG_NEAR, /* the executable's, and that of libraries which hold their own */
	DEBUG_ALL, /* the separate debug files of libraries too */
};

/* Whether the object has DWARF within the reach. This reads none of it. */
bool debuginfo_in_reach(const struct object *object, enum debug_reach reach);

/* From the file or its separate debug file; NULL if there is none. */
Dwarf *debuginfo_open(const struct image *image);
void debuginfo_forget(const struct image *image);
/* The compilation unit whose code holds the address. */
bool debuginfo_unit_at(const struct image *image, uint64_t address, Dwarf_Die *unit);
struct source_line debuginfo_line_at(const struct image *image, uint64_t address);

#endif
