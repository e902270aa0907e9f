// SPDX-License-Identifier: GPL-2.0
#include "elf/dynamic.h"

#include "elf/binary.h"
#include "model/x86.h"

/* All far above what a linker writes. */
#define TABLE_BYTES_MAX (128 * MIB)
#define DYNAMIC_BYTES_MAX MIB
#define CHAIN_MAX 4096
#define VERSIONS_MAX 0x8000

/* 0 is local, 1 has no version, and this is the oldest that the object defines. */
#define VERSION_OLDEST 2

#define DAMAGED "its dynamic tables are truncated, corrupt or over 128 MiB"

/* Gives each tag that matters here a small index. */
enum {
	TAG_GNU_HASH = DT_NUM,
	TAG_VERSYM,
	TAG_VERDEF,
	TAG_VERNEED,
	TAG_FLAGS_1,
	TAG_IGNORED,
	TAG_COUNT,
};

static unsigned int tag_index(int64_t tag)
{
	static const int64_t large[] = { DT_GNU_HASH, DT_VERSYM, DT_VERDEF, DT_VERNEED,
					 DT_FLAGS_1 };

	for (unsigned int i = 0; i < G_N_ELEMENTS(large); i++)
		if (tag == large[i])
			return TAG_GNU_HASH + i;
	return tag >= 0 && tag < DT_NUM ? (unsigned int)tag : TAG_IGNORED;
}

/* How many bytes the file has from this address to the end of its segment. */
static uint64_t file_room(const struct segment *segment, uint64_t address)
{
	return segment && address - segment->start < segment->file_size ?
		       segment->file_size - (address - segment->start) :
		       0;
}

Elf_Data *dynamic_file_bytes(const struct dynamic *dynamic, uint64_t address, uint64_t size,
			     Elf_Type type)
{
	const struct segment *segment = image_segment_at(dynamic->image, address);

	if (!segment || !size || size > MIN(file_room(segment, address), TABLE_BYTES_MAX))
		return NULL;
	return elf_getdata_rawchunk(binary_elf(dynamic->image),
				    (int64_t)(segment->offset + address - segment->start), size,
				    type);
}

uint64_t dynamic_file_word(const struct dynamic *dynamic, uint64_t address, unsigned int size)
{
	const struct segment *segment = image_segment_at(dynamic->image, address);
	uint64_t word = 0, start;
	Elf_Data *page;

	if (!segment || !file_room(segment, address))
		return 0;
	start = MAX(page_down(address), segment->start);
	page = g_hash_table_lookup(dynamic->pages, (void *)start);
	if (!page) {
		/* The last word may straddle the page's end. */
		page = dynamic_file_bytes(dynamic, start,
					  MIN(file_room(segment, start), PAGE_BYTES + sizeof(word)),
					  ELF_T_BYTE);
		g_hash_table_insert(dynamic->pages, (void *)start, page);
	}
	if (page && address - start < page->d_size)
		memcpy(&word, (char *)page->d_buf + (address - start),
		       MIN(size, page->d_size - (address - start)));
	return word;
}

static Elf_Data *sized_table(struct dynamic *dynamic, uint64_t address, uint64_t size,
			     Elf_Type type)
{
	Elf_Data *table;

	if (!address || !size)
		return NULL;
	table = dynamic_file_bytes(dynamic, address, size, type);
	if (!table)
		dynamic->defect = DAMAGED;
	return table;
}

/* No tag gives the size of these, but each ends before the next table does. */
static Elf_Data *open_table(struct dynamic *dynamic, const uint64_t *tags, unsigned int tag,
			    Elf_Type type)
{
	static const unsigned int others[] = { DT_HASH,	   DT_STRTAB,	 DT_SYMTAB,  DT_RELA,
					       DT_REL,	   DT_JMPREL,	 DT_RELR,    DT_INIT,
					       TAG_VERSYM, TAG_GNU_HASH, TAG_VERDEF, TAG_VERNEED };
	const uint64_t address = tags[tag];
	uint64_t size = file_room(image_segment_at(dynamic->image, address), address);

	for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
		if (tags[others[i]] > address)
			size = MIN(size, tags[others[i]] - address);
	return sized_table(dynamic, address, CLAMP(size, 1, TABLE_BYTES_MAX), type);
}

static bool table_copy(const Elf_Data *table, uint64_t offset, void *entry, size_t size)
{
	if (!table || offset > table->d_size || size > table->d_size - offset)
		return false;
	memcpy(entry, (const char *)table->d_buf + offset, size);
	return true;
}

/* 0 beyond the table's end. */
static uint32_t table_word(const Elf_Data *table, uint64_t index)
{
	uint32_t word = 0;

	table_copy(table, index * sizeof(word), &word, sizeof(word));
	return word;
}

static const char *string_at(const struct dynamic *dynamic, uint64_t offset)
{
	const Elf_Data *strings = dynamic->strings;

	return strings && offset && offset < strings->d_size ? (char *)strings->d_buf + offset :
							       NULL;
}

static void read_strings(struct dynamic *dynamic, const uint64_t *tags)
{
	Elf_Data *strings = sized_table(dynamic, tags[DT_STRTAB], tags[DT_STRSZ], ELF_T_BYTE);

	if (strings && ((const char *)strings->d_buf)[strings->d_size - 1])
		dynamic->defect = DAMAGED;
	else
		dynamic->strings = strings;
	dynamic->soname = string_at(dynamic, tags[DT_SONAME]);
	dynamic->runpath = string_at(dynamic, tags[DT_RUNPATH] ?: tags[DT_RPATH]);
}

static void version_add(struct dynamic *dynamic, unsigned int index, uint32_t name)
{
	index %= VERSIONS_MAX;
	if (index >= dynamic->versions->len)
		g_ptr_array_set_size(dynamic->versions, (int)index + 1);
	if (index >= VERSION_OLDEST)
		dynamic->versions->pdata[index] = (void *)string_at(dynamic, name);
}

/* Version records are the same for both word sizes. */
static void read_defined_versions(struct dynamic *dynamic, const Elf_Data *table)
{
	GElf_Verdef version = { .vd_next = 1 };
	GElf_Verdaux name;

	for (uint64_t at = 0; version.vd_next && table_copy(table, at, &version, sizeof(version));
	     at += version.vd_next)
		if (table_copy(table, at + version.vd_aux, &name, sizeof(name)))
			version_add(dynamic, version.vd_ndx, name.vda_name);
}

static void read_needed_versions(struct dynamic *dynamic, const Elf_Data *table)
{
	GElf_Verneed file = { .vn_next = 1 };
	unsigned int count = 0;

	for (uint64_t at = 0; file.vn_next && table_copy(table, at, &file, sizeof(file));
	     at += file.vn_next) {
		GElf_Vernaux version = { .vna_next = 1 };

		for (uint64_t inner = at + file.vn_aux;
		     version.vna_next && count++ < VERSIONS_MAX &&
		     table_copy(table, inner, &version, sizeof(version));
		     inner += version.vna_next)
			version_add(dynamic, version.vna_other, version.vna_name);
	}
}

/* Some linkers count the PLT's relocations among the others too. */
static Elf_Data *relocation_table(struct dynamic *dynamic, const uint64_t *tags, uint64_t address,
				  uint64_t size, Elf_Type type)
{
	if (tags[DT_JMPREL] >= address && tags[DT_JMPREL] + tags[DT_PLTRELSZ] == address + size)
		size = tags[DT_JMPREL] - address;
	return sized_table(dynamic, address, size, type);
}

static void read_tables(struct dynamic *dynamic, const uint64_t *tags)
{
	read_strings(dynamic, tags);
	dynamic->symbols = open_table(dynamic, tags, DT_SYMTAB, ELF_T_SYM);
	dynamic->symbol_versions = open_table(dynamic, tags, TAG_VERSYM, ELF_T_BYTE);
	dynamic->gnu_hash = open_table(dynamic, tags, TAG_GNU_HASH, ELF_T_BYTE);
	if (!dynamic->gnu_hash)
		dynamic->hash = open_table(dynamic, tags, DT_HASH, ELF_T_BYTE);
	read_defined_versions(dynamic, open_table(dynamic, tags, TAG_VERDEF, ELF_T_BYTE));
	read_needed_versions(dynamic, open_table(dynamic, tags, TAG_VERNEED, ELF_T_BYTE));
	dynamic->rel = relocation_table(dynamic, tags, tags[DT_REL], tags[DT_RELSZ], ELF_T_REL);
	dynamic->rela = relocation_table(dynamic, tags, tags[DT_RELA], tags[DT_RELASZ], ELF_T_RELA);
	dynamic->relr = sized_table(dynamic, tags[DT_RELR], tags[DT_RELRSZ], ELF_T_BYTE);
	dynamic->plt = sized_table(dynamic, tags[DT_JMPREL], tags[DT_PLTRELSZ],
				   tags[DT_PLTREL] == DT_REL ? ELF_T_REL : ELF_T_RELA);
}

static void read_dynamic(struct dynamic *dynamic, const GElf_Phdr *header)
{
	const uint64_t word_size = dynamic->image->word_size;
	Elf_Data *entries = sized_table(dynamic, header->p_vaddr,
					MIN(header->p_filesz, DYNAMIC_BYTES_MAX), ELF_T_DYN);
	uint64_t tags[TAG_COUNT] = { 0 };
	GElf_Dyn entry;
	int count = 0;

	dynamic->start = header->p_vaddr;
	for (; gelf_getdyn(entries, count, &entry) && entry.d_tag != DT_NULL; count++) {
		tags[tag_index(entry.d_tag)] = entry.d_un.d_val;
		dynamic->bind_now |= entry.d_tag == DT_BIND_NOW;
		if (entry.d_tag == DT_DEBUG)
			dynamic->debug = dynamic->start + (2 * (uint64_t)count + 1) * word_size;
	}
	dynamic->bind_now |= (tags[DT_FLAGS] & DF_BIND_NOW) || (tags[TAG_FLAGS_1] & DF_1_NOW);
	dynamic->got = tags[DT_PLTGOT];
	read_tables(dynamic, tags);
	for (int i = 0; i < count && gelf_getdyn(entries, i, &entry); i++)
		if (entry.d_tag == DT_NEEDED && string_at(dynamic, entry.d_un.d_val))
			g_ptr_array_add(dynamic->needed,
					(void *)string_at(dynamic, entry.d_un.d_val));
}

/* A static program applies its own IFUNC relocations, and only their section says where. */
static void read_static(struct dynamic *dynamic)
{
	array_for_each(const struct section, section, dynamic->image->sections)
		if (!dynamic->plt && (section->type == SHT_RELA || section->type == SHT_REL))
			dynamic->plt =
				sized_table(dynamic, section->start, section->end - section->start,
					    section->type == SHT_REL ? ELF_T_REL : ELF_T_RELA);
}

static struct dynamic *dynamic_read(const struct image *image)
{
	struct dynamic *dynamic = g_new0(struct dynamic, 1);
	GElf_Phdr header;

	dynamic->image = image;
	dynamic->needed = g_ptr_array_new();
	dynamic->versions = g_ptr_array_new();
	dynamic->pages = g_hash_table_new(NULL, NULL);
	for (int i = 0; !dynamic->start && gelf_getphdr(binary_elf(image), i, &header); i++)
		if (header.p_type == PT_DYNAMIC && header.p_vaddr)
			read_dynamic(dynamic, &header);
	if (!dynamic->start)
		read_static(dynamic);
	return dynamic;
}

struct dynamic *dynamic_load(const struct image *image)
{
	if (!binary_elf(image))
		return NULL;
	if (!image->binary->dynamic)
		image->binary->dynamic = dynamic_read(image);
	return image->binary->dynamic;
}

void dynamic_forget(const struct image *image)
{
	g_autofree struct dynamic *dynamic = g_steal_pointer(&image->binary->dynamic);

	if (!dynamic)
		return;
	g_ptr_array_unref(dynamic->needed);
	g_ptr_array_unref(dynamic->versions);
	g_hash_table_unref(dynamic->pages);
	if (dynamic->got_entries)
		g_array_unref(dynamic->got_entries);
}

static GElf_Versym version_of(const struct dynamic *dynamic, uint64_t index)
{
	GElf_Versym version = VER_NDX_GLOBAL;

	table_copy(dynamic->symbol_versions, index * sizeof(version), &version, sizeof(version));
	return version;
}

struct dynamic_symbol dynamic_symbol(const struct dynamic *dynamic, uint32_t index)
{
	unsigned int version;
	GElf_Sym entry;

	if (!index || index > INT_MAX || !gelf_getsym(dynamic->symbols, (int)index, &entry))
		return (struct dynamic_symbol){ 0 };
	version = version_of(dynamic, index) & ~VERSION_HIDDEN;
	return (struct dynamic_symbol){
		.name = string_at(dynamic, entry.st_name),
		.version =
			version < dynamic->versions->len ? dynamic->versions->pdata[version] : NULL,
		.value = entry.st_value,
		.size = entry.st_size,
		.type = GELF_ST_TYPE(entry.st_info),
		.weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
		.defined = entry.st_shndx != SHN_UNDEF,
		.absolute = entry.st_shndx == SHN_ABS,
	};
}

struct wanted dynamic_want(const char *name, const char *version)
{
	return (struct wanted){ name, version, (uint32_t)elf_gnu_hash(name), false };
}

/*
 * Keeps the symbol in `found` if it would do, and returns whether the search is over.
 * A reference without a version takes the oldest one, or else the default.
 */
static bool consider(const struct dynamic *dynamic, uint32_t index, const struct wanted *wanted,
		     struct dynamic_symbol *found)
{
	const struct dynamic_symbol symbol = dynamic_symbol(dynamic, index);
	const GElf_Versym version = version_of(dynamic, index);
	bool exact;

	if (!symbol.name || !(symbol.defined || (symbol.value && wanted->accepts_stub)) ||
	    !g_str_equal(symbol.name, wanted->name))
		return false;
	if (wanted->version)
		exact = !symbol.version || g_str_equal(symbol.version, wanted->version);
	else
		exact = (version & ~VERSION_HIDDEN) <= VERSION_OLDEST;
	if (exact || (!wanted->version && !(version & VERSION_HIDDEN)))
		*found = symbol;
	return exact;
}

/* Four words of header, a Bloom filter, the buckets, and a hash for each symbol from `first`. */
static void find_by_gnu_hash(const struct dynamic *dynamic, const struct wanted *wanted,
			     struct dynamic_symbol *found)
{
	const Elf_Data *table = dynamic->gnu_hash;
	const uint32_t bucket_count = table_word(table, 0), first = table_word(table, 1);
	const uint64_t buckets = 4 + (uint64_t)table_word(table, 2) * dynamic->image->word_size / 4;
	uint32_t index;

	if (!bucket_count)
		return;
	index = table_word(table, buckets + wanted->gnu_hash % bucket_count);
	for (unsigned int steps = 0; index && index >= first && steps < CHAIN_MAX; steps++) {
		const uint32_t hash = table_word(table, buckets + bucket_count + index - first);

		if ((hash | 1) == (wanted->gnu_hash | 1) && consider(dynamic, index, wanted, found))
			return;
		index = hash & 1 ? 0 : index + 1;
	}
}

/* Two words of header, the buckets, and the next in the chain for each symbol. */
static void find_by_hash(const struct dynamic *dynamic, const struct wanted *wanted,
			 struct dynamic_symbol *found)
{
	const uint64_t bucket_count = table_word(dynamic->hash, 0);
	uint32_t index;

	if (!bucket_count)
		return;
	index = table_word(dynamic->hash, 2 + elf_hash(wanted->name) % bucket_count);
	for (unsigned int steps = 0;
	     index && steps < CHAIN_MAX && !consider(dynamic, index, wanted, found); steps++)
		index = table_word(dynamic->hash, 2 + bucket_count + index);
}

bool dynamic_find(const struct dynamic *dynamic, const struct wanted *wanted,
		  struct dynamic_symbol *found)
{
	found->name = NULL;
	if (dynamic && dynamic->gnu_hash)
		find_by_gnu_hash(dynamic, wanted, found);
	else if (dynamic)
		find_by_hash(dynamic, wanted, found);
	return found->name;
}
