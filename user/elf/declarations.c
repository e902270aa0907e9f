// SPDX-License-Identifier: GPL-2.0
#include "elf/declarations.h"

#include <dwarf.h>

#include "elf/types.h"

/* The x86-64 ABI passes and returns larger records in memory. */
#define RECORD_IN_REGISTERS_MAX 16
#define VECTOR_ARGUMENTS 8

/* How many argument registers of each kind are taken. */
struct passing {
	const struct x86_abi *abi;
	bool is_known, is_c;
	unsigned int integers, vectors;
};

struct expression declaration_expression(const struct spot *spot, Dwarf_Die *die, unsigned int name,
					 Dwarf_Attribute *attribute)
{
	struct expression expression;

	if (!dwarf_attr_integrate(die, name, attribute) ||
	    dwarf_getlocation_addr(attribute, spot_file_address(spot), &expression.ops,
				   &expression.count, 1) <= 0)
		return (struct expression){ 0 };
	return expression;
}

bool declarations_are_pending(const struct spot *spot)
{
	Dwarf_Die *function = &g_array_index(spot->scopes, Dwarf_Die, 0);
	g_autofree Dwarf_Addr *body = NULL;
	Dwarf_Addr entry;

	return !dwarf_lowpc(function, &entry) && dwarf_entry_breakpoints(function, &body) > 0 &&
	       spot_file_address(spot) >= entry && spot_file_address(spot) < body[0];
}

static void passing_begin(struct passing *passing, const struct spot *spot)
{
	Dwarf_Die *function = &g_array_index(spot->scopes, Dwarf_Die, 0), unit, result;
	const int language = dwarf_srclang(dwarf_diecu(function, &unit, NULL, NULL));

	*passing = (struct passing){ .abi = x86_abi(spot->point.object->image->word_size) };
	passing->is_c = language == DW_LANG_C89 || language == DW_LANG_C ||
			language == DW_LANG_C99 || language == DW_LANG_C11;
	passing->is_known =
		passing->abi->word_size == 8 &&
		(passing->is_c || language == DW_LANG_C_plus_plus ||
		 language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14);
	if (!type_of(function, &result) || type_classify(&result) != TYPE_RECORD)
		return;
	/* A large result is written through a hidden first argument; in C++ a small one may be. */
	if (type_size(&result) > RECORD_IN_REGISTERS_MAX)
		passing->integers++;
	else if (!passing->is_c)
		passing->is_known = false;
}

/* The register that brings the next argument; NULL if none does, or if that is not certain. */
static const char *passing_next(struct passing *passing, struct declaration *argument)
{
	const enum type_class class = type_classify(&argument->type);
	const uint64_t size = argument->variable.size;
	int number;

	if (class == TYPE_RECORD && passing->is_c && size > RECORD_IN_REGISTERS_MAX)
		return NULL;
	/* An optimiser is free to pass the arguments of a local function as it likes. */
	passing->is_known &= argument->has_one_home && size <= sizeof(uint64_t) &&
			     class >= TYPE_INTEGER && class <= TYPE_STRING;
	if (!passing->is_known)
		return NULL;
	if (class != TYPE_FLOAT)
		number = x86_argument_register(passing->abi, passing->integers++);
	else if (passing->vectors < VECTOR_ARGUMENTS)
		number = (int)(passing->abi->first_vector + passing->vectors++);
	else
		number = -1;
	return number < 0 ? NULL : x86_register_name(passing->abi, (unsigned int)number, size);
}

static bool declare(const struct spot *spot, Dwarf_Die *die, struct declaration *declaration)
{
	const int tag = dwarf_tag(die);
	struct variable *variable = &declaration->variable;
	struct expression whole;
	enum type_class class;

	*declaration = (struct declaration){ .die = *die };
	if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
	    dwarf_hasattr(die, DW_AT_declaration) || !type_of(die, &declaration->type))
		return false;
	class = type_classify(&declaration->type);
	variable->name = dwarf_diename(die);
	variable->type = type_name_of(die);
	variable->size = type_size(&declaration->type);
	variable->is_argument = tag == DW_TAG_formal_parameter;
	variable->is_string = class == TYPE_STRING;
	variable->is_pointer = class == TYPE_POINTER || class == TYPE_STRING;
	declaration->location =
		declaration_expression(spot, die, DW_AT_location, &declaration->attribute);
	declaration->has_one_home =
		declaration->location.count &&
		!dwarf_getlocation(&declaration->attribute, &whole.ops, &whole.count);
	return true;
}

/* Compilers add locals of their own, such as __func__ and the bounds of arrays. */
static bool is_shown(struct declaration *declaration)
{
	return declaration->variable.name &&
	       (declaration->variable.is_argument ||
		!dwarf_hasattr_integrate(&declaration->die, DW_AT_artificial));
}

static bool is_declared_later(const struct spot *spot, struct declaration *local)
{
	const uint64_t line = die_number(&local->die, DW_AT_decl_line);
	const struct source_line now = spot->point.source;

	return local->has_one_home && local->location.ops->atom == DW_OP_fbreg && now.line &&
	       line != UNKNOWN && line > (uint64_t)now.line &&
	       !g_strcmp0(dwarf_decl_file(&local->die), now.file);
}

static void declare_one(struct spot *spot, Dwarf_Die *die, const char *inlined_in,
			struct passing *passing)
{
	struct declaration declaration;
	struct variable *variable = &declaration.variable;

	if (!declare(spot, die, &declaration))
		return;
	variable->inlined_in = inlined_in;
	if (variable->is_argument)
		variable->came_in = passing_next(passing, &declaration);
	else if (!inlined_in)
		variable->is_unset = is_declared_later(spot, &declaration);
	if (is_shown(&declaration))
		g_array_append_val(spot->declarations, declaration);
}

static void declare_scope(struct spot *spot, Dwarf_Die *scope, const char *inlined_in)
{
	g_autoptr(GHashTable) originals = g_hash_table_new(NULL, NULL);
	struct passing passing = { 0 };
	Dwarf_Die original;

	if (dwarf_tag(scope) == DW_TAG_subprogram)
		passing_begin(&passing, spot);
	die_for_each_child(child, scope) {
		declare_one(spot, &child, inlined_in, &passing);
		if (die_reference(&child, DW_AT_abstract_origin, &original))
			g_hash_table_add(originals, original.addr);
	}
	/* A copy of a function leaves out its statics, and what was optimised away entirely. */
	if (!die_reference(scope, DW_AT_abstract_origin, &original))
		return;
	die_for_each_child(child, &original)
		if (!g_hash_table_contains(originals, child.addr))
			declare_one(spot, &child, inlined_in, &passing);
}

const GArray *declarations_at(struct spot *spot)
{
	const char *inlined_in = NULL;

	if (spot->declarations || !spot->scopes->len)
		return spot->declarations;
	spot->declarations = g_array_new(false, false, sizeof(struct declaration));
	array_for_each(Dwarf_Die, scope, spot->scopes) {
		if (dwarf_tag(scope) == DW_TAG_inlined_subroutine)
			inlined_in = dwarf_diename(scope) ?: "?";
		declare_scope(spot, scope, inlined_in);
	}
	return spot->declarations;
}
