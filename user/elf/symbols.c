// SPDX-License-Identifier: GPL-2.0
#include "elf/symbols.h"

#include "elf/binary.h"
#include "elf/relocations.h"

/* Symbols can share their text, so copies of it could be far larger than the file. */
#define NAME_COPIED_MAX 4096
/* Sorting a table costs about twice as much as this many passes over it. */
#define SCANS_MAX 16

/* Of printf, _IO_printf and __GI_printf, people know the first. */
static uint8_t symbol_rank(const GElf_Sym *symbol, const char *name, bool old_version)
{
	const unsigned int binding = GELF_ST_BIND(symbol->st_info);
	unsigned int underscores = 0;

	while (underscores < 3 && name[underscores] == '_')
		underscores++;
	return (uint8_t)(!old_version << 5 | (symbol->st_size != 0) << 4 |
			 (binding != STB_LOCAL) << 3 | (3 - underscores) << 1 |
			 (binding == STB_GLOBAL));
}

static bool symbol_names_memory(const GElf_Sym *symbol)
{
	const unsigned int type = GELF_ST_TYPE(symbol->st_info);

	return symbol->st_shndx != SHN_UNDEF && symbol->st_shndx != SHN_ABS &&
	       type != STT_SECTION && type != STT_FILE;
}

/* NULL unless every string in it ends, so that each need not be checked. */
static const Elf_Data *string_table(Elf *elf, size_t index)
{
	Elf_Scn *section = elf_getscn(elf, index);
	const Elf_Data *table;
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) || header.sh_type != SHT_STRTAB)
		return NULL;
	table = elf_getdata(section, NULL);
	if (!table || table->d_type != ELF_T_BYTE || !table->d_size)
		return NULL;
	return ((const char *)table->d_buf)[table->d_size - 1] ? NULL : table;
}

/* A full table has the version in the name: "memcpy@@GLIBC_2.14" for the default, with one @ else.
 */
static struct symbol symbol_make(struct image *image, const GElf_Sym *entry, const char *name,
				 GElf_Versym version)
{
	const char *at = strchr(name, '@');
	const char *bare =
		at ? image_keep_name(image, name, MIN((size_t)(at - name), NAME_COPIED_MAX)) : name;

	return (struct symbol){ entry->st_value, entry->st_size, bare, GELF_ST_TYPE(entry->st_info),
				symbol_rank(entry, name,
					    at ? at[1] != '@' : version & VERSION_HIDDEN) };
}

/* With an address other than UNKNOWN, only the symbols that hold it. */
static bool read_table(GArray *symbols, struct image *image, Elf *elf, uint32_t type,
		       uint64_t address)
{
	GElf_Shdr header, unused;
	Elf_Data *table = elf_getdata(binary_section_of_type(elf, type, &header), NULL);
	const Elf_Data *names = table ? string_table(elf, header.sh_link) : NULL;
	Elf_Data *versions = NULL;
	GElf_Sym entry;

	if (!names)
		return false;
	if (type == SHT_DYNSYM)
		versions = elf_getdata(binary_section_of_type(elf, SHT_GNU_versym, &unused), NULL);
	for (int i = 1; gelf_getsym(table, i, &entry); i++) {
		const bool wanted = address == UNKNOWN || address - entry.st_value < entry.st_size;
		const char *name = wanted && entry.st_name < names->d_size ?
					   (const char *)names->d_buf + entry.st_name :
					   "";
		GElf_Versym version = 0;
		struct symbol symbol;

		if (!*name || !symbol_names_memory(&entry))
			continue;
		if (versions)
			gelf_getversym(versions, i, &version);
		symbol = symbol_make(image, &entry, name, version);
		g_array_append_val(symbols, symbol);
	}
	return address == UNKNOWN ? symbols->len : true;
}

/* Returns whether that is a full table. */
static bool read_best_table(GArray *symbols, struct image *image, uint64_t address)
{
	if (read_table(symbols, image, binary_elf(image), SHT_SYMTAB, address) ||
	    read_table(symbols, image, binary_debug_elf(image), SHT_SYMTAB, address))
		return true;
	read_table(symbols, image, binary_elf(image), SHT_DYNSYM, address);
	return false;
}

/* Assembly labels have no size. In a full table, such code runs up to the next name. */
static void size_labels(struct image *image)
{
	uint64_t above = UINT64_MAX, current = UINT64_MAX;

	for (unsigned int i = image->symbols->len; i--;) {
		struct symbol *symbol = &g_array_index(image->symbols, struct symbol, i);
		const struct section *section;

		if (symbol->type == STT_TLS)
			continue;
		if (symbol->start < current) {
			above = current;
			current = symbol->start;
		}
		if (symbol->size || image_symbol_at(image, symbol->start))
			continue;
		section = image_section_at(image, symbol->start);
		if (section && section->role == ROLE_TEXT)
			symbol->size = MIN(above, section->end) - symbol->start;
	}
}

/* The best name of each IFUNC so far, by its address. */
static GHashTable *index_ifuncs(const GArray *symbols)
{
	GHashTable *ifuncs = g_hash_table_new(NULL, NULL);

	array_for_each(struct symbol, symbol, symbols) {
		const struct symbol *rival;

		if (symbol->type != STT_GNU_IFUNC)
			continue;
		rival = g_hash_table_lookup(ifuncs, (void *)symbol->start);
		if (!rival || symbol->rank >= rival->rank)
			g_hash_table_insert(ifuncs, (void *)symbol->start, symbol);
	}
	return ifuncs;
}

/* No table lists PLT stubs. Each takes the name of the function that its slot is for. */
static void add_stubs(struct image *image, struct dynamic *dynamic)
{
	g_autoptr(GArray) stubs = g_array_new(false, false, sizeof(struct symbol));
	g_autoptr(GHashTable) ifuncs = index_ifuncs(image->symbols);
	g_autoptr(GString) label = g_string_new(NULL);
	const GArray *slots = relocations_got(dynamic);

	array_for_each(const struct relocation, slot, slots) {
		struct symbol stub = { slot->stub.start, slot->stub.size, NULL, STT_FUNC, 0 };
		const char *name = dynamic_symbol(dynamic, slot->symbol).name;

		if (slot->type->kind == RELOCATION_IRELATIVE) {
			const struct symbol *ifunc =
				g_hash_table_lookup(ifuncs, (void *)slot->addend);

			name = ifunc ? ifunc->name : NULL;
		}
		if (stub.size && name) {
			g_string_truncate(label, 0);
			g_string_append_len(label, name, (ssize_t)strnlen(name, NAME_COPIED_MAX));
			g_string_append(label, "@plt");
			stub.name = image_keep_name(image, label->str, label->len);
			g_array_append_val(stubs, stub);
		}
	}
	g_array_append_vals(image->symbols, stubs->data, stubs->len);
}

const struct image *symbols_load(struct image *image)
{
	bool full;

	if (image->symbols)
		return image;
	image->symbols = g_array_new(false, false, sizeof(struct symbol));
	full = read_best_table(image->symbols, image, UNKNOWN);
	if (dynamic_load(image))
		add_stubs(image, dynamic_load(image));
	image_sort_symbols(image);
	if (full)
		size_labels(image);
	return image;
}

struct symbol symbols_find(struct image *image, uint64_t address)
{
	g_autoptr(GArray) holders = g_array_new(false, false, sizeof(struct symbol));
	struct image few = { .symbols = holders };
	const struct symbol *symbol;

	if (!image->symbols && image->symbol_scans++ < SCANS_MAX) {
		read_best_table(holders, image, address);
		image_sort_symbols(&few);
	}
	/* Labels and stubs get their sizes only when the table is loaded. */
	symbol = image_symbol_at(&few, address) ?: image_symbol_at(symbols_load(image), address);
	return symbol ? *symbol : (struct symbol){ 0 };
}
