// SPDX-License-Identifier: GPL-2.0
#include "elf/code.h"

#include <dwarf.h>

#include "elf/binary.h"

size_t code_read(const struct object *object, uint64_t address, void *buffer, size_t size)
{
	const struct segment *segment = image_segment_at(object->image, address - object->bias);
	const uint64_t offset = segment ? address - object->bias - segment->start : 0;
	const Elf_Data *data;

	if (!segment || offset >= segment->file_size)
		return 0;
	size = MIN(size, segment->file_size - offset);
	data = elf_getdata_rawchunk(binary_elf(object->image), (int64_t)(segment->offset + offset),
				    size, ELF_T_BYTE);
	if (!data)
		return 0;
	memcpy(buffer, data->d_buf, size);
	return size;
}

const char *code_unit_directory(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
}

struct source_line code_line_at(const struct object *object, uint64_t address)
{
	struct source_line line = debuginfo_line_at(object->image, address - object->bias);
	g_autofree char *path = NULL;
	Dwarf_Die unit;

	if (line.file && *line.file != '/' &&
	    debuginfo_unit_at(object->image, address - object->bias, &unit))
		path = g_build_filename(code_unit_directory(&unit) ?: ".", line.file, NULL);
	line.file = intern(path ?: line.file);
	return line;
}
