/* SPDX-License-Identifier: GPL-2.0 */
/* DWARF types: their names, and their values as text. */
#ifndef ELF_TYPES_H
#define ELF_TYPES_H

#include "elf/die.h"

/* No more of a value than this is ever shown. */
#define VALUE_BYTES_MAX 512

struct value_bytes {
	size_t size;
	uint8_t data[VALUE_BYTES_MAX];
	bool known[VALUE_BYTES_MAX];
};

enum type_class {
	TYPE_OTHER,
	TYPE_INTEGER,
	TYPE_FLOAT,
	TYPE_POINTER,
	TYPE_STRING, /* a pointer to characters */
	TYPE_ARRAY,
	TYPE_RECORD,
};

/* The type of a variable, a member, a result or an element, without typedefs and qualifiers. */
bool type_of(Dwarf_Die *die, Dwarf_Die *type);
/* That type as it was declared. Interned. */
const char *type_name_of(Dwarf_Die *die);

/* These take what type_of() gives. */
enum type_class type_classify(Dwarf_Die *type);
uint64_t type_size(Dwarf_Die *type); /* or UNKNOWN */
/* `size` is that of the whole value, which a variable-length array's type does not give. */
char *type_format(Dwarf_Die *type, uint64_t size, const struct value_bytes *bytes);
/* Appends the way to the innermost member at an offset, such as ".at.x" or "[3]". */
void type_append_path(GString *path, Dwarf_Die *type, uint64_t offset);

/* Appends text in quotes, with C's escapes. */
void quote_append(GString *out, const char *text, size_t length);

#endif
