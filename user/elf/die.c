// SPDX-License-Identifier: GPL-2.0
#include "elf/die.h"

uint64_t die_number(Dwarf_Die *die, unsigned int attribute)
{
	Dwarf_Attribute found;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) ? UNKNOWN :
											number;
}

bool die_reference(Dwarf_Die *die, unsigned int attribute, Dwarf_Die *result)
{
	Dwarf_Attribute found;

	return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), result);
}

void die_append_ranges(Dwarf_Die *die, GArray *ranges)
{
	struct die_range range = { .die = *die };
	Dwarf_Addr base;

	/* The linker leaves the functions that it discards at address 0. */
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;)
		if (range.start && range.start < range.end)
			g_array_append_val(ranges, range);
}
