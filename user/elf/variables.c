// SPDX-License-Identifier: GPL-2.0
#include "elf/variables.h"

#include <dwarf.h>

#include "elf/declarations.h"
#include "elf/types.h"

#define VECTOR_BYTES 16
/* An argument may have been handed on unchanged through many calls. */
#define CALLERS_MAX 4

struct reading {
	struct evaluation evaluation; /* first, so that entry_value() can get back here */
	Dwarf_Attribute attribute;
	unsigned int index, callers;
};

static bool entry_value(const struct evaluation *evaluation, uint64_t number, uint64_t *value);

static bool compute(struct reading *reading, Dwarf_Die *die, unsigned int name, uint64_t *value)
{
	const struct spot *spot = spot_of(reading->evaluation.frame);

	return expression_compute(&reading->evaluation,
				  declaration_expression(spot, die, name, &reading->attribute),
				  value);
}

static void reading_begin(struct reading *reading, struct unwinder *unwinder,
			  const struct backtrace *backtrace, unsigned int index)
{
	const struct frame *frame = backtrace_frame(backtrace, index);

	*reading = (struct reading){
		{ unwinder, backtrace, frame, UNKNOWN, &reading->attribute, NULL }, .index = index
	};
	compute(reading, &g_array_index(spot_of(frame)->scopes, Dwarf_Die, 0), DW_AT_frame_base,
		&reading->evaluation.frame_base);
	reading->evaluation.entry_value = entry_value;
}

/* A tail call in between would have put other values in the registers. */
static bool is_call_to(Dwarf_Die *call, const struct frame *caller, const struct frame *callee)
{
	const bool standard = dwarf_tag(call) == DW_TAG_call_site;
	Dwarf_Attribute attribute;
	Dwarf_Addr back;
	Dwarf_Die origin;

	return (standard || dwarf_tag(call) == DW_TAG_GNU_call_site) &&
	       !dwarf_formaddr(
		       dwarf_attr(call, standard ? DW_AT_call_return_pc : DW_AT_low_pc, &attribute),
		       &back) &&
	       back + caller->code->object->bias == caller->pc &&
	       die_reference(call, standard ? DW_AT_call_origin : DW_AT_abstract_origin, &origin) &&
	       dwarf_diename(&origin) &&
	       !g_strcmp0(dwarf_diename(&origin),
			  dwarf_diename(&g_array_index(spot_of(callee)->scopes, Dwarf_Die, 0)));
}

static bool passed_value(struct reading *caller, Dwarf_Die *call, uint64_t number, uint64_t *value)
{
	const struct spot *spot = spot_of(caller->evaluation.frame);

	die_for_each_child(parameter, call) {
		if (expression_register(declaration_expression(spot, &parameter, DW_AT_location,
							       &caller->attribute)) == number)
			return compute(caller, &parameter, DW_AT_call_value, value) ||
			       compute(caller, &parameter, DW_AT_GNU_call_site_value, value);
	}
	return false;
}

/* The register is long overwritten, but the caller's DWARF may say what it put there. */
static bool entry_value(const struct evaluation *evaluation, uint64_t number, uint64_t *value)
{
	const struct reading *callee = (const struct reading *)evaluation;
	const struct frame *frame = backtrace_frame(evaluation->backtrace, callee->index + 1);
	struct reading caller;

	if (number == UNKNOWN || !frame || !spot_of(frame)->scopes->len ||
	    callee->callers == CALLERS_MAX)
		return false;
	reading_begin(&caller, evaluation->unwinder, evaluation->backtrace, callee->index + 1);
	caller.callers = callee->callers + 1;
	array_for_each(Dwarf_Die, scope, spot_of(frame)->scopes) {
		die_for_each_child(call, scope) {
			if (is_call_to(&call, frame, evaluation->frame))
				return passed_value(&caller, &call, number, value);
		}
	}
	return false;
}

/* Stores as much as fits of the part of a value that begins at `offset`. */
static void bytes_put(struct value_bytes *bytes, uint64_t offset, const void *data, uint64_t size)
{
	if (offset >= bytes->size)
		return;
	size = MIN(size, bytes->size - offset);
	memcpy(bytes->data + offset, data, size);
	memset(bytes->known + offset, true, size);
}

/* The xmm registers are known only in the innermost frame, and only from ptrace. */
static const void *register_bytes(const struct reading *reading, uint64_t number, uint64_t *size)
{
	const struct backtrace *backtrace = reading->evaluation.backtrace;
	const uint64_t vector = number - backtrace->abi->first_vector;

	if (frame_knows(reading->evaluation.frame, number)) {
		*size = MIN(*size, backtrace->abi->word_size);
		return &reading->evaluation.frame->registers[number];
	}
	*size = MIN(*size, VECTOR_BYTES);
	if (reading->index || !backtrace->thread->vectors || vector > UINT8_MAX)
		return NULL;
	return g_bytes_get_region(backtrace->thread->vectors, VECTOR_BYTES, vector * VECTOR_BYTES,
				  1);
}

static struct location read_piece(struct reading *reading, struct expression piece,
				  struct value_bytes *bytes, uint64_t offset, uint64_t size)
{
	const struct evaluation *evaluation = &reading->evaluation;
	struct location location;
	uint8_t buffer[VALUE_BYTES_MAX];
	const void *data = NULL;
	Dwarf_Block block;

	if (piece.count == 1 && piece.ops->atom == DW_OP_implicit_value &&
	    !dwarf_getlocation_implicit_value(&reading->attribute, piece.ops, &block)) {
		bytes_put(bytes, offset, block.data, MIN(size, block.length));
		return (struct location){ LOCATION_VALUE, 0 };
	}
	location = expression_locate(evaluation, piece);
	if (location.kind == LOCATION_MEMORY) {
		size = unwinder_read(evaluation->unwinder, evaluation->backtrace->thread,
				     location.value, buffer, MIN(size, sizeof(buffer)));
		data = buffer;
	} else if (location.kind == LOCATION_REGISTER) {
		data = register_bytes(reading, location.value, &size);
	} else if (location.kind == LOCATION_VALUE) {
		size = MIN(size, sizeof(location.value));
		data = &location.value;
	}
	if (data)
		bytes_put(bytes, offset, data, size);
	return location;
}

static void read_constant(Dwarf_Attribute *constant, struct value_bytes *bytes)
{
	const char *text = dwarf_formstring(constant);
	Dwarf_Block block;
	Dwarf_Word word;

	if (text)
		bytes_put(bytes, 0, text, strlen(text) + 1);
	else if (!dwarf_formblock(constant, &block))
		bytes_put(bytes, 0, block.data, block.length);
	else if (!dwarf_formudata(constant, &word))
		bytes_put(bytes, 0, &word, sizeof(word));
}

static struct location read_bytes(struct reading *reading, struct declaration *declaration,
				  struct value_bytes *bytes)
{
	const struct expression whole = declaration->location;
	struct expression piece = { whole.ops, 0 };
	uint64_t offset = 0;

	if (dwarf_attr_integrate(&declaration->die, DW_AT_const_value, &reading->attribute)) {
		read_constant(&reading->attribute, bytes);
		return (struct location){ LOCATION_VALUE, 0 };
	}
	reading->attribute = declaration->attribute;
	for (size_t i = 0; i < whole.count; i++) {
		if (whole.ops[i].atom == DW_OP_bit_piece)
			return (struct location){ LOCATION_UNSUPPORTED, 0 };
		if (whole.ops[i].atom != DW_OP_piece) {
			piece.count++;
			continue;
		}
		read_piece(reading, piece, bytes, offset, whole.ops[i].number);
		offset += whole.ops[i].number;
		piece = (struct expression){ &whole.ops[i + 1], 0 };
	}
	if (piece.count == whole.count)
		return read_piece(reading, whole, bytes, 0, bytes->size);
	return (struct location){ LOCATION_VALUE, 0 };
}

/* A bound that is not constant is an expression, or another variable. */
static bool read_bound(struct reading *reading, Dwarf_Die *range, unsigned int name,
		       uint64_t *bound)
{
	const struct spot *spot = spot_of(reading->evaluation.frame);
	struct value_bytes bytes = { .size = reading->evaluation.backtrace->abi->word_size };
	Dwarf_Die holder;

	if (!die_reference(range, name, &holder))
		return compute(reading, range, name, bound);
	read_piece(reading,
		   declaration_expression(spot, &holder, DW_AT_location, &reading->attribute),
		   &bytes, 0, bytes.size);
	memcpy(bound, bytes.data, sizeof(*bound));
	return bytes.known[0];
}

/* Of a variable-length array with one dimension. */
static uint64_t dynamic_size(struct reading *reading, Dwarf_Die *array)
{
	Dwarf_Die range, next, element;
	uint64_t count = 0, size;

	if (type_classify(array) != TYPE_ARRAY || dwarf_child(array, &range) ||
	    !dwarf_siblingof(&range, &next) || !type_of(array, &element))
		return UNKNOWN;
	if (read_bound(reading, &range, DW_AT_upper_bound, &count))
		count++;
	else if (!read_bound(reading, &range, DW_AT_count, &count))
		return UNKNOWN;
	return g_uint64_checked_mul(&size, count, type_size(&element)) ? size : UNKNOWN;
}

static void settle_home(struct variable *variable, struct location location,
			const struct reading *reading)
{
	const struct x86_abi *abi = reading->evaluation.backtrace->abi;

	variable->why_unknown = "optimised out";
	if (location.kind == LOCATION_MEMORY) {
		variable->home = HOME_MEMORY;
		variable->address = location.value;
		variable->why_unknown = variable->size == UNKNOWN ? "size unknown" : "not in RAM";
	} else if (location.kind == LOCATION_REGISTER) {
		variable->home = HOME_REGISTER;
		variable->register_name =
			x86_register_name(abi, (unsigned int)location.value, variable->size);
		variable->why_unknown = reading->evaluation.frame->is_interrupted ?
						"register not captured" :
						"register since reused";
	} else if (location.kind == LOCATION_VALUE && variable->value) {
		variable->home = HOME_COMPUTED;
	} else if (location.kind == LOCATION_UNSUPPORTED) {
		variable->why_unknown = "location not understood";
	}
	if (variable->value)
		variable->why_unknown = NULL;
}

static struct variable read_variable(struct reading *reading, struct declaration *declaration,
				     size_t value_max)
{
	struct variable variable = declaration->variable;
	struct value_bytes bytes;
	struct location location;

	variable.dwarf_type = &declaration->type;
	if (variable.size == UNKNOWN && !variable.is_unset)
		variable.size = dynamic_size(reading, &declaration->type);
	bytes.size = variable.size == UNKNOWN ? 0 : MIN(variable.size, value_max);
	memset(bytes.data, 0, bytes.size);
	memset(bytes.known, false, bytes.size);
	location = read_bytes(reading, declaration, &bytes);
	if (!variable.size || memchr(bytes.known, true, bytes.size))
		variable.value = type_format(&declaration->type, variable.size, &bytes);
	memcpy(&variable.word, bytes.data, MIN(bytes.size, sizeof(variable.word)));
	settle_home(&variable, location, reading);
	return variable;
}

static void variable_clear(void *variable)
{
	g_free(((struct variable *)variable)->value);
	g_free(((struct variable *)variable)->points_at);
}

static GArray *read_all(struct unwinder *unwinder, const struct backtrace *backtrace,
			unsigned int index, size_t value_max)
{
	const struct frame *frame = backtrace_frame(backtrace, index);
	const GArray *declarations = declarations_at(spot_of(frame));
	struct reading reading;
	GArray *variables;
	bool pending;

	if (!declarations)
		return NULL;
	variables = g_array_sized_new(false, false, sizeof(struct variable), declarations->len);
	g_array_set_clear_func(variables, variable_clear);
	reading_begin(&reading, unwinder, backtrace, index);
	pending = frame->is_interrupted && declarations_are_pending(spot_of(frame));
	array_for_each(struct declaration, declaration, declarations) {
		struct variable variable = read_variable(&reading, declaration, value_max);

		/* What the caller pushed is in place from the start. */
		if (pending && declaration->has_one_home && variable.home == HOME_MEMORY &&
		    declaration->location.ops->atom == DW_OP_fbreg && variable.address < frame->cfa)
			variable.is_unset = true;
		g_array_append_val(variables, variable);
	}
	return variables;
}

GArray *variables_read(struct unwinder *unwinder, const struct backtrace *backtrace,
		       unsigned int index)
{
	return read_all(unwinder, backtrace, index, VALUE_BYTES_MAX);
}

GArray *variables_locate(struct unwinder *unwinder, const struct backtrace *backtrace,
			 unsigned int index)
{
	return read_all(unwinder, backtrace, index, 0);
}

char *variable_member(const struct variable *variable, uint64_t offset)
{
	GString *path = g_string_new(variable->name);
	Dwarf_Die type = *(const Dwarf_Die *)variable->dwarf_type;

	if (offset || type_classify(&type) == TYPE_ARRAY)
		type_append_path(path, &type, offset);
	return g_string_free(path, false);
}

char *variable_pointee_member(const struct variable *variable, uint64_t offset)
{
	Dwarf_Die pointer = *(const Dwarf_Die *)variable->dwarf_type, type;
	const uint64_t size =
		variable->is_pointer && type_of(&pointer, &type) ? type_size(&type) : 0;
	GString *path;

	if (!size || size == UNKNOWN)
		return NULL;
	path = g_string_new(NULL);
	if (offset >= size || type_classify(&type) == TYPE_ARRAY)
		g_string_printf(path, "[%" PRIu64 "]", offset / size);
	type_append_path(path, &type, offset % size);
	if (*path->str == '.')
		g_string_prepend(g_string_erase(path, 0, 1), "->");
	return g_string_free(path, false);
}
