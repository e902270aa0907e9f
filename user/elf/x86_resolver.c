// SPDX-License-Identifier: GPL-2.0
#include "elf/x86_resolver.h"

#include "elf/demangle.h"
#include "elf/relocations.h"
#include "model/ration.h"

#define RESOLVER_BYTES 384

/* The probe relies on what these say of the stack. */
static const struct {
	unsigned int word_size;
	const char *lead, *last;
} endings[] = {
	{ 8, "\x48\x83\xc4\x18", "\x41\xff\xe3" }, /* add $24,%rsp; jmp *%r11 */
	{ 8, "\x48\x83\xc4\x18", "\xf2\x41\xff\xe3" }, /* the same, with bnd */
	{ 4, "\x89\x04\x24\x8b\x44\x24\x04", "\xc2\x0c" }, /* mov %eax,(%esp); ...; ret $12 */
};

uint64_t x86_resolver_end(const struct dynamic *loader, uint64_t start)
{
	const Elf_Data *code = dynamic_file_bytes(loader, start, RESOLVER_BYTES, ELF_T_BYTE);

	for (size_t i = 0; code && i < G_N_ELEMENTS(endings); i++) {
		g_autofree char *ending = g_strconcat(endings[i].lead, endings[i].last, NULL);
		const char *found = memmem(code->d_buf, code->d_size, ending, strlen(ending));

		if (found && endings[i].word_size == loader->image->word_size)
			return start + (uint64_t)(found - (const char *)code->d_buf) +
			       strlen(endings[i].lead);
	}
	return 0;
}

bool x86_resolver_explain(const struct space *space, const struct probe_bind *seen,
			  struct bind_event *bind)
{
	const struct region *region = space_region_at(space, seen->dynamic);
	const struct object *object = region ? region->object : NULL;
	const unsigned int word = object ? object->image->word_size : 0;
	struct lazy_slot slot;

	if (!object ||
	    !relocation_lazy_slot(object->image, seen->index / (word == 4 ? sizeof(Elf32_Rel) : 1),
				  &slot))
		return false;
	bind->symbol = ration_name(demangle(slot.symbol));
	bind->version = ration_name(slot.version);
	bind->object = object->path;
	bind->slot = object->bias + slot.address;
	/* Until now the slot led back into its own stub, as in the file. */
	bind->before =
		object->bias + dynamic_file_word(dynamic_load(object->image), slot.address, word);
	return true;
}
