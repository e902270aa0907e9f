// SPDX-License-Identifier: GPL-2.0
#include "elf/bounds.h"

#include <errno.h>
#include <unistd.h>

/* The largest browsers have a quarter as much. */
#define TABLE_MAX (2 * GIB)
#define DWARF_MAX (32 * GIB)

/* A count too large for the file's header is kept in the first section's. No linker needs that. */
static bool has_extended_counts(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} file = { 0 };
	union {
		Elf32_Shdr narrow;
		Elf64_Shdr wide;
	} first = { 0 };
	bool narrow;
	off_t table;

	if (pread(fd, &file, sizeof(file), 0) < 0 || memcmp(&file, ELFMAG, SELFMAG) != 0)
		return false;
	narrow = file.narrow.e_ident[EI_CLASS] == ELFCLASS32;
	table = narrow ? file.narrow.e_shoff : (off_t)file.wide.e_shoff;
	if ((narrow ? file.narrow.e_phnum : file.wide.e_phnum) == PN_XNUM)
		return true;
	return table && !(narrow ? file.narrow.e_shnum : file.wide.e_shnum) &&
	       pread(fd, &first, sizeof(first), table) > 0 &&
	       (narrow ? first.narrow.sh_size : first.wide.sh_size);
}

/* libelf would read all of a compressed section to tell this. */
static uint64_t unpacked_size(int fd, Elf *elf, const GElf_Shdr *header, bool gnu_style)
{
	union {
		Elf32_Chdr narrow;
		Elf64_Chdr wide;
		uint32_t gnu[3]; /* "ZLIB", and the size in big-endian order */
	} head = { 0 };
	uint64_t size = 0;

	if (!(gnu_style || (header->sh_flags & SHF_COMPRESSED)) ||
	    pread(fd, &head, sizeof(head), (off_t)header->sh_offset) < 0)
		return header->sh_size;
	if (gnu_style)
		size = (uint64_t)GUINT32_FROM_BE(head.gnu[1]) << 32 | GUINT32_FROM_BE(head.gnu[2]);
	if (header->sh_flags & SHF_COMPRESSED)
		size = MAX(size, gelf_getclass(elf) == ELFCLASS32 ? head.narrow.ch_size :
								    head.wide.ch_size);
	return MAX(size, header->sh_size);
}

static bool tables_fit(int fd, Elf *elf)
{
	GElf_Phdr segment;
	GElf_Shdr header;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if ((segment.p_type == PT_NOTE || segment.p_type == PT_GNU_EH_FRAME) &&
		    segment.p_filesz > TABLE_MAX)
			return false;
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);)
		if (header.sh_type != SHT_PROGBITS && header.sh_type != SHT_NOBITS &&
		    unpacked_size(fd, elf, &header, false) > TABLE_MAX)
			return false;
	return true;
}

static const char *section_name(Elf *elf, size_t names, Elf_Scn *scn, GElf_Shdr *header)
{
	return (gelf_getshdr(scn, header) ? elf_strptr(elf, names, header->sh_name) : NULL) ?: "";
}

/* These go by their names, which are safe to read once the tables are known to fit. */
static bool dwarf_fits(int fd, Elf *elf)
{
	uint64_t room = DWARF_MAX;
	GElf_Shdr header;
	size_t names;

	if (elf_getshdrstrndx(elf, &names))
		return true;
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		const char *name = section_name(elf, names, scn, &header);
		uint64_t size;

		if (!strstr(name, "debug") && !g_str_has_prefix(name, ".eh_frame"))
			continue;
		size = unpacked_size(fd, elf, &header, name[1] == 'z');
		if (size > room || (name[1] == 'e' && size > TABLE_MAX))
			return false;
		room -= size;
	}
	return true;
}

Elf *bounds_begin(int fd, GError **error)
{
	Elf *elf;

	if (has_extended_counts(fd)) {
		fail(error, EFBIG, "it has more than the limit of 65,535 sections or segments");
		return NULL;
	}
	elf = elf_begin(fd, ELF_C_READ, NULL);
	if (!elf || (tables_fit(fd, elf) && dwarf_fits(fd, elf)))
		return elf;
	elf_end(elf);
	fail(error, EFBIG, "it is corrupt, or past the limit of 2 GiB a table or 32 GiB of DWARF");
	return NULL;
}

bool bounds_strings_end(Elf *elf)
{
	size_t names = 0;

	elf_getshdrstrndx(elf, &names);
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		const char *name = section_name(elf, names, scn, &(GElf_Shdr){ 0 });
		const Elf_Data *data;

		if (!strstr(name, "debug") ||
		    (!g_str_has_suffix(name, "_str") && !g_str_has_suffix(name, "_str.dwo")))
			continue;
		data = elf_getdata(scn, NULL);
		if (data && data->d_buf && data->d_size &&
		    ((const char *)data->d_buf)[data->d_size - 1])
			return false;
	}
	return true;
}
