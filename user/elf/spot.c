// SPDX-License-Identifier: GPL-2.0
#include "elf/spot.h"

#include <dwarf.h>

#include "elf/demangle.h"
#include "elf/symbols.h"

#define NESTING_MAX 128

/* A function may be defined in a namespace, a class, or another function. */
static void collect_functions(Dwarf_Die *parent, GArray *ranges, unsigned int depth,
			      uintptr_t *last_seen)
{
	die_for_each_child(child, parent) {
		if (!die_is_unseen(&child, last_seen))
			return;
		if (dwarf_tag(&child) == DW_TAG_subprogram)
			die_append_ranges(&child, ranges);
		if (depth < NESTING_MAX)
			collect_functions(&child, ranges, depth + 1, last_seen);
	}
}

/* dwarf_getscopes() would search the whole unit for each address. */
static const struct die_range *function_at(Dwarf_Die *unit, uint64_t address)
{
	static GHashTable *by_unit;
	GArray *ranges;

	if (!by_unit)
		by_unit = g_hash_table_new(NULL, NULL);
	ranges = g_hash_table_lookup(by_unit, unit->addr);
	if (!ranges) {
		ranges = g_array_new(false, false, sizeof(struct die_range));
		collect_functions(unit, ranges, 0, &(uintptr_t){ 0 });
		g_array_sort(ranges, ranges_compare);
		g_hash_table_insert(by_unit, unit->addr, ranges);
	}
	return ranges_find(ranges, address);
}

static bool enter_scope(Dwarf_Die *scope, uint64_t address)
{
	die_for_each_child(child, scope) {
		const int tag = dwarf_tag(&child);

		if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
		    dwarf_haspc(&child, address) > 0) {
			*scope = child;
			return true;
		}
	}
	return false;
}

uint64_t scopes_find(Dwarf_Die *unit, uint64_t address, GArray *scopes)
{
	const struct die_range *function = function_at(unit, address);
	Dwarf_Die scope;

	if (!function)
		return UNKNOWN;
	scope = function->die;
	do
		g_array_append_val(scopes, scope);
	while (scopes->len < NESTING_MAX && enter_scope(&scope, address));
	return function->start;
}

static struct source_line call_line(Dwarf_Die *unit, Dwarf_Die *call)
{
	const uint64_t file = die_number(call, DW_AT_call_file);
	const uint64_t line = die_number(call, DW_AT_call_line);
	Dwarf_Files *files;

	if (line == UNKNOWN || dwarf_getsrcfiles(unit, &files, NULL))
		return (struct source_line){ 0 };
	return (struct source_line){ dwarf_filesrc(files, file, NULL, NULL), (int)line };
}

static void read_scopes(struct spot *spot)
{
	const struct image *image = spot->point.object->image;
	const uint64_t address = spot_file_address(spot);
	struct code_point *point = &spot->point;
	uint64_t start;
	Dwarf_Die unit;

	if (!debuginfo_unit_at(image, address, &unit))
		return;
	point->source = debuginfo_line_at(image, address);
	start = scopes_find(&unit, address, spot->scopes);
	if (start != UNKNOWN && !point->function) {
		point->function = dwarf_diename(&g_array_index(spot->scopes, Dwarf_Die, 0));
		point->function_start = start + point->object->bias;
	}
	for (unsigned int i = spot->scopes->len; i--;) {
		Dwarf_Die *call = &g_array_index(spot->scopes, Dwarf_Die, i);

		if (dwarf_tag(call) != DW_TAG_inlined_subroutine)
			continue;
		g_array_append_vals(
			point->inlined,
			&(struct inlined_call){ dwarf_diename(call) ?: "?", point->source }, 1);
		point->source = call_line(&unit, call);
	}
}

struct spot *spot_new(const struct space *space, uint64_t address, enum debug_reach reach)
{
	const struct region *region = space_region_at(space, address);
	const struct object *object = region ? region->object : NULL;
	struct spot *spot = g_new0(struct spot, 1);
	struct symbol symbol;

	spot->address = address;
	spot->is_executable = region && (region->flags & VMVIEW_VMA_EXEC);
	spot->scopes = g_array_new(false, false, sizeof(Dwarf_Die));
	spot->point.inlined = g_array_new(false, false, sizeof(struct inlined_call));
	if (!object || address < object->start || address >= object->end)
		return spot;
	spot->point.object = object;
	if (!spot->is_executable)
		return spot;
	symbol = symbols_find(object->image, spot_file_address(spot));
	spot->point.function = demangle(symbol.name);
	spot->point.function_start = symbol.name ? object->bias + symbol.start : 0;
	spot->row = cfi_row_new(object, address, reach);
	if (debuginfo_in_reach(object, reach))
		read_scopes(spot);
	return spot;
}

void spot_free(struct spot *spot)
{
	if (spot->row)
		cfi_row_free(spot->row);
	if (spot->declarations)
		g_array_unref(spot->declarations);
	g_array_unref(spot->scopes);
	g_array_unref(spot->point.inlined);
	g_free(spot->canary);
	g_free(spot);
}
