// SPDX-License-Identifier: GPL-2.0
#include "elf/cfi.h"

#include <dwarf.h>

#include "elf/binary.h"
#include "elf/dynamic.h"
#include "elf/x86_sigreturn.h"

/* How every linker begins .eh_frame_hdr: version 1, and all in 4 bytes, from the section's start.
 */
#define INDEX_FORMAT 0x3b031b01
#define INDEX_COUNT 8
#define INDEX_ENTRIES 12
#define INDEX_ENTRY_SIZE 8

static Dwarf_CFI *eh_frame_of(const struct image *image)
{
	struct binary *binary = image->binary;

	if (!binary)
		return NULL;
	if (!binary->cfi_sought)
		binary->cfi = binary_elf(image) ? dwarf_getcfi_elf(binary_elf(image)) : NULL;
	binary->cfi_sought = true;
	return binary->cfi;
}

void cfi_forget(const struct image *image)
{
	g_clear_pointer(&image->binary->cfi, dwarf_cfi_end);
}

static Dwarf_Frame *frame_find(const struct object *object, uint64_t address,
			       enum debug_reach reach)
{
	Dwarf_Frame *frame;

	if (!dwarf_cfi_addrframe(eh_frame_of(object->image), address, &frame))
		return frame;
	/* Go, and C built without unwind tables, keep it in .debug_frame. */
	if (debuginfo_in_reach(object, MAX(reach, DEBUG_NEAR)) &&
	    !dwarf_cfi_addrframe(dwarf_getcfi(debuginfo_open(object->image)), address, &frame))
		return frame;
	return NULL;
}

struct cfi_row *cfi_row_new(const struct object *object, uint64_t address, enum debug_reach reach)
{
	const struct x86_abi *abi = x86_abi(object->image->word_size);
	AUTO(cfi_row) row = g_new0(struct cfi_row, 1);

	row->frame = frame_find(object, address - object->bias, reach);
	if (!row->frame)
		return x86_sigreturn_row(object, address, row) ? g_steal_pointer(&row) : NULL;
	if (dwarf_frame_cfa(row->frame, &row->cfa.ops, &row->cfa.count))
		return NULL;
	dwarf_frame_info(row->frame, NULL, NULL, &row->is_signal_frame);
	for (unsigned int i = 0; i < abi->count; i++) {
		struct expression *rule = &row->rules[i];

		if (dwarf_frame_register(row->frame, (int)i, row->storage[i], &rule->ops,
					 &rule->count))
			return NULL;
	}
	row->is_outermost = !row->rules[abi->ip].count;
	return g_steal_pointer(&row);
}

void cfi_row_free(struct cfi_row *row)
{
	free(row->frame);
	g_free(row);
}

uint64_t cfi_frame_size(const struct object *object, uint64_t address)
{
	const unsigned int sp = x86_abi(object->image->word_size)->sp;
	g_autofree Dwarf_Frame *frame = frame_find(object, address - object->bias, DEBUG_NEAR);
	struct expression cfa;

	if (!frame || dwarf_frame_cfa(frame, &cfa.ops, &cfa.count) || cfa.count != 1)
		return 0;
	return cfa.ops->atom == DW_OP_bregx && cfa.ops->number == sp ? cfa.ops->number2 : 0;
}

/* libdw searches this index too, but does not tell what it finds. */
uint64_t cfi_function_start(const struct object *object, uint64_t address)
{
	const struct section *index = image_section_named(object->image, ".eh_frame_hdr");
	const struct dynamic *file = index ? dynamic_load(object->image) : NULL;
	uint64_t low = 0, high, start = UNKNOWN;

	if (!file || dynamic_file_word(file, index->start, sizeof(int32_t)) != INDEX_FORMAT)
		return UNKNOWN;
	high = dynamic_file_word(file, index->start + INDEX_COUNT, sizeof(int32_t));
	while (low < high) {
		const uint64_t middle = (low + high) / 2;
		const int32_t offset = (int32_t)dynamic_file_word(
			file, index->start + INDEX_ENTRIES + middle * INDEX_ENTRY_SIZE,
			sizeof(offset));
		const uint64_t found = object->bias + index->start + (uint64_t)offset;

		if (found <= address) {
			start = found;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return start;
}
