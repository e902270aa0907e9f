// SPDX-License-Identifier: GPL-2.0
#include "elf/code.h"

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
