// SPDX-License-Identifier: GPL-2.0
#include "elf/cfi.h"

#include <dwarf.h>

#include "elf/binary.h"
#include "elf/x86_sigreturn.h"

static Dwarf_CFI *eh_frame_of(const struct image *image)
{
	static GHashTable *by_image;
	void *cfi;

	if (!by_image)
		by_image = g_hash_table_new(NULL, NULL);
	if (!g_hash_table_lookup_extended(by_image, image, NULL, &cfi)) {
		cfi = binary_elf(image) ? dwarf_getcfi_elf(binary_elf(image)) : NULL;
		g_hash_table_insert(by_image, (void *)image, cfi);
	}
	return cfi;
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

bool cfi_row_is_based_on(const struct cfi_row *row, unsigned int number, uint64_t *offset)
{
	if (row->cfa.count != 1 || row->cfa.ops->atom != DW_OP_bregx ||
	    row->cfa.ops->number != number)
		return false;
	*offset = row->cfa.ops->number2;
	return true;
}
