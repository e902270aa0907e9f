/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ELF_DEMANGLE_H
#define ELF_DEMANGLE_H

/* A C++ symbol as its source spells it, interned. Any other name, and NULL, comes back as is. */
const char *demangle(const char *name);

#endif
