// SPDX-License-Identifier: GPL-2.0
#include "elf/relocations.h"

/* The largest browsers have about a million. */
#define RELOCATIONS_MAX (1 << 22)

/* Gathers the relocations in `ranges`, and those that only ever fill a GOT. */
struct gathering {
	struct dynamic *dynamic;
	struct range ranges[2];
	GArray *found;
	unsigned int seen;
};

static bool table_get(Elf_Data *table, uint64_t index, GElf_Rela *entry)
{
	GElf_Rel plain;

	if (!table || index > INT_MAX)
		return false;
	if (table->d_type == ELF_T_RELA)
		return gelf_getrela(table, (int)index, entry);
	if (!gelf_getrel(table, (int)index, &plain))
		return false;
	*entry = (GElf_Rela){ plain.r_offset, plain.r_info, 0 };
	return true;
}

static bool is_wanted(const struct gathering *gathering, uint64_t address,
		      enum relocation_kind kind)
{
	for (size_t i = 0; i < G_N_ELEMENTS(gathering->ranges); i++)
		if (address >= gathering->ranges[i].start && address < gathering->ranges[i].end)
			return true;
	return kind != RELOCATION_RELATIVE && kind != RELOCATION_ADDRESS &&
	       kind != RELOCATION_OTHER;
}

static bool may_go_on(struct gathering *gathering)
{
	if (gathering->seen < RELOCATIONS_MAX)
		return true;
	gathering->dynamic->defect = "it has over 4 million relocations";
	return false;
}

/* Tables without addends leave them in the word to be patched. */
static int64_t addend_in_place(const struct dynamic *dynamic, const struct relocation *relocation)
{
	const enum relocation_kind kind = relocation->type->kind;
	const unsigned int size = relocation->type->size;
	uint64_t word;

	if (kind == RELOCATION_JUMP_SLOT || kind == RELOCATION_GLOB_DAT || kind == RELOCATION_COPY)
		return 0;
	word = dynamic_file_word(dynamic, relocation->address, size);
	return size == 4 && relocation->symbol ? (int32_t)word : (int64_t)word;
}

static void gather_table(struct gathering *gathering, Elf_Data *table)
{
	const struct dynamic *dynamic = gathering->dynamic;
	GElf_Rela entry;

	for (int32_t i = 0; table_get(table, (uint64_t)i, &entry) && may_go_on(gathering); i++) {
		const struct relocation_type *type =
			x86_relocation_type(dynamic->image->word_size, GELF_R_TYPE(entry.r_info));
		struct relocation relocation;

		gathering->seen++;
		if (!is_wanted(gathering, entry.r_offset, type->kind))
			continue;
		relocation = (struct relocation){ entry.r_offset, type, entry.r_addend,
						  GELF_R_SYM(entry.r_info),
						  .plt_index = table == dynamic->plt ? i : -1 };
		if (table->d_type == ELF_T_REL)
			relocation.addend = addend_in_place(dynamic, &relocation);
		g_array_append_val(gathering->found, relocation);
	}
}

static void gather_relative(struct gathering *gathering, uint64_t address)
{
	struct relocation relocation = { address, .plt_index = -1 };

	gathering->seen++;
	if (!is_wanted(gathering, address, RELOCATION_RELATIVE))
		return;
	relocation.type = x86_relative_type(gathering->dynamic->image->word_size);
	relocation.addend = addend_in_place(gathering->dynamic, &relocation);
	g_array_append_val(gathering->found, relocation);
}

/* In RELR an even word is an address, and an odd one a bitmap of the words that follow. */
static void gather_packed(struct gathering *gathering, const Elf_Data *table)
{
	const size_t size = gathering->dynamic->image->word_size;
	uint64_t next = 0;

	for (size_t at = 0; table && at + size <= table->d_size && may_go_on(gathering);
	     at += size) {
		uint64_t word = 0;

		memcpy(&word, (const char *)table->d_buf + at, size);
		if (word % 2 == 0) {
			gather_relative(gathering, word);
			next = word + size;
			continue;
		}
		for (uint64_t address = next; (word >>= 1); address += size)
			if (word % 2)
				gather_relative(gathering, address);
		next += (CHAR_BIT * size - 1) * size;
	}
}

static GArray *gather(struct dynamic *dynamic, struct range first, struct range second)
{
	struct gathering gathering = {
		dynamic, { first, second }, g_array_new(false, false, sizeof(struct relocation)), 0
	};

	gather_table(&gathering, dynamic->rel);
	gather_table(&gathering, dynamic->rela);
	gather_table(&gathering, dynamic->plt);
	gather_packed(&gathering, dynamic->relr);
	return gathering.found;
}

GArray *relocations_all(struct dynamic *dynamic)
{
	return gather(dynamic, RANGE_ALL, RANGE_ALL);
}

static struct range section_range(const struct image *image, const char *name)
{
	const struct section *section = image_section_named(image, name);

	return section ? (struct range){ section->start, section->end } : (struct range){ 0, 0 };
}

static struct relocation *relocation_search(const GArray *relocations, uint64_t address)
{
	const struct relocation key = { .address = address };

	return relocations->len ? bsearch(&key, relocations->data, relocations->len, sizeof(key),
					  ranges_compare) :
				  NULL;
}

/* Only the code says which slot a stub is for: the order differs from linker to linker. */
static void find_stubs(const struct dynamic *dynamic, const char *section_name)
{
	const struct image *image = dynamic->image;
	const struct range range = section_range(image, section_name);
	const uint64_t got = dynamic->got ?: section_range(image, ".got.plt").start;
	const Elf_Data *code =
		dynamic_file_bytes(dynamic, range.start, range.end - range.start, ELF_T_BYTE);

	for (size_t at = 0; code && at < code->d_size; at += X86_STUB_ALIGNMENT) {
		struct stub stub = { .start = range.start + at };
		struct relocation *relocation;

		if (!x86_stub_decode(&stub, (const uint8_t *)code->d_buf + at, code->d_size - at,
				     image->word_size, got))
			continue;
		relocation = relocation_search(dynamic->got_entries, stub.slot);
		if (relocation)
			relocation->stub = stub;
	}
}

const GArray *relocations_got(struct dynamic *dynamic)
{
	static const char *const stub_sections[] = { ".plt", ".plt.sec", ".plt.got", ".iplt" };

	if (dynamic->got_entries)
		return dynamic->got_entries;
	dynamic->got_entries = gather(dynamic, section_range(dynamic->image, ".got"),
				      section_range(dynamic->image, ".got.plt"));
	g_array_sort(dynamic->got_entries, ranges_compare);
	for (size_t i = 0; i < G_N_ELEMENTS(stub_sections); i++)
		find_stubs(dynamic, stub_sections[i]);
	return dynamic->got_entries;
}

const struct relocation *relocation_at(struct dynamic *dynamic, uint64_t address)
{
	return relocation_search(relocations_got(dynamic), address);
}

bool relocation_lazy_slot(const struct image *image, uint64_t index, struct lazy_slot *slot)
{
	const struct dynamic *dynamic = dynamic_load(image);
	struct dynamic_symbol symbol;
	GElf_Rela entry;

	if (!dynamic || !table_get(dynamic->plt, index, &entry) ||
	    x86_relocation_type(image->word_size, GELF_R_TYPE(entry.r_info))->kind !=
		    RELOCATION_JUMP_SLOT)
		return false;
	symbol = dynamic_symbol(dynamic, GELF_R_SYM(entry.r_info));
	*slot = (struct lazy_slot){ entry.r_offset, symbol.name, symbol.version };
	return symbol.name;
}

uint64_t relocation_resolver_slot(const struct image *image)
{
	const struct dynamic *dynamic = dynamic_load(image);

	return dynamic && dynamic->got && dynamic->plt ?
		       dynamic->got + X86_GOT_RESOLVER * image->word_size :
		       0;
}
