// SPDX-License-Identifier: GPL-2.0
#include "elf/debuginfo.h"

#include <elfutils/libdwelf.h>

#include "elf/binary.h"
#include "elf/bounds.h"
#include "elf/die.h"

#define SMALL_DWARF (512 * KIB)
#define USUAL_PACKING 3

struct debuginfo {
	Dwarf *dwarf;
	GArray *ranges; /* struct die_range, ascending; made only if .debug_aranges does not answer
			 */
};

/* About the unpacked size of .debug_info, which the other sections go by; 0 if there is none. */
static uint64_t dwarf_size(Elf *elf)
{
	size_t names;

	if (!elf || elf_getshdrstrndx(elf, &names))
		return 0;
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn));) {
		GElf_Shdr header;
		const char *name =
			gelf_getshdr(scn, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;

		if (!name ||
		    (!g_str_equal(name, ".debug_info") && !g_str_equal(name, ".zdebug_info")))
			continue;
		/* The true figure is at the start of the data, which libelf would read whole. */
		return name[1] == 'z' || (header.sh_flags & SHF_COMPRESSED) ?
			       USUAL_PACKING * header.sh_size :
			       header.sh_size;
	}
	return 0;
}

bool debuginfo_in_reach(const struct object *object, enum debug_reach reach)
{
	uint64_t size = dwarf_size(binary_elf(object->image));

	if (!size && (reach == DEBUG_ALL || object->kind == OBJECT_EXECUTABLE))
		size = dwarf_size(binary_debug_elf(object->image));
	return size && (reach != DEBUG_SMALL || size <= SMALL_DWARF);
}

/*
 * Left alone, libdw would open whatever path .gnu_debugaltlink names, as root.
 * So the supplement comes from the system's directory, or the file goes unused.
 */
static Dwarf *dwarf_open(Elf *elf)
{
	Dwarf *dwarf = elf ? dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL, *supplement = NULL;
	const char *path;
	const void *id;
	ssize_t size;

	if (!dwarf)
		return NULL;
	if (!bounds_strings_end(elf)) {
		dwarf_end(dwarf);
		return NULL;
	}
	size = dwelf_dwarf_gnu_debugaltlink(dwarf, &path, &id);
	if (!size)
		return dwarf;
	elf = size > 0 ? binary_by_build_id(id, (size_t)size) : NULL;
	if (elf)
		supplement = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (!supplement) {
		binary_end(elf);
		dwarf_end(dwarf);
		return NULL;
	}
	dwarf_setalt(dwarf, supplement);
	return dwarf;
}

Dwarf *debuginfo_open(const struct image *image)
{
	struct binary *binary = image->binary;

	if (binary && !binary->debuginfo) {
		binary->debuginfo = g_new0(struct debuginfo, 1);
		binary->debuginfo->dwarf =
			dwarf_open(binary_elf(image)) ?: dwarf_open(binary_debug_elf(image));
	}
	return binary ? binary->debuginfo->dwarf : NULL;
}

void debuginfo_forget(const struct image *image)
{
	g_autofree struct debuginfo *info = g_steal_pointer(&image->binary->debuginfo);
	Dwarf *supplement = info && info->dwarf ? dwarf_getalt(info->dwarf) : NULL;
	Elf *file = supplement ? dwarf_getelf(supplement) : NULL;

	if (!info)
		return;
	if (info->ranges)
		g_array_unref(info->ranges);
	dwarf_end(info->dwarf);
	dwarf_end(supplement);
	binary_end(file);
}

static GArray *ranges_read(Dwarf *dwarf)
{
	GArray *ranges = g_array_new(false, false, sizeof(struct die_range));
	Dwarf_Off offset = 0, next;
	Dwarf_Die unit;
	size_t header;

	for (; !dwarf_nextcu(dwarf, offset, &next, &header, NULL, NULL, NULL); offset = next)
		if (dwarf_offdie(dwarf, offset + header, &unit))
			die_append_ranges(&unit, ranges);
	g_array_sort(ranges, ranges_compare);
	return ranges;
}

bool debuginfo_unit_at(const struct image *image, uint64_t address, Dwarf_Die *unit)
{
	struct debuginfo *info = debuginfo_open(image) ? image->binary->debuginfo : NULL;
	const struct die_range *range;

	if (!info)
		return false;
	if (dwarf_addrdie(info->dwarf, address, unit))
		return true;
	/* Clang and Go write no .debug_aranges. */
	if (!info->ranges)
		info->ranges = ranges_read(info->dwarf);
	range = ranges_find(info->ranges, address);
	if (range)
		*unit = range->die;
	return range;
}

struct source_line debuginfo_line_at(const struct image *image, uint64_t address)
{
	struct source_line result = { 0 };
	Dwarf_Line *line;
	Dwarf_Die unit;

	if (!debuginfo_unit_at(image, address, &unit))
		return result;
	line = dwarf_getsrc_die(&unit, address);
	if (line && !dwarf_lineno(line, &result.line))
		result.file = dwarf_linesrc(line, NULL, NULL);
	return result;
}
