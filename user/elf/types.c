// SPDX-License-Identifier: GPL-2.0
#include "elf/types.h"

#include <dwarf.h>

/* Damaged DWARF can make a type contain itself. */
#define DEPTH_MAX 8
#define DIMENSIONS_MAX 8
#define ELEMENTS_MAX 16
#define TEXT_MAX 200

struct formatting {
	GString *out;
	const struct value_bytes *bytes;
	unsigned int depth;
};

struct shape {
	Dwarf_Die element;
	unsigned int rank;
	uint64_t counts[DIMENSIONS_MAX]; /* UNKNOWN where it is not a constant */
};

bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
	if (!die_reference(die, DW_AT_type, type) || dwarf_peel_type(type, type))
		return false;
	/* With -fdebug-types-section the definition is in a unit of its own. */
	die_reference(type, DW_AT_signature, type);
	return true;
}

uint64_t type_size(Dwarf_Die *type)
{
	Dwarf_Word size;

	return dwarf_aggregate_size(type, &size) ? UNKNOWN : size;
}

static bool is_character(Dwarf_Die *type)
{
	return dwarf_tag(type) == DW_TAG_base_type && !g_strcmp0(dwarf_diename(type), "char");
}

enum type_class type_classify(Dwarf_Die *type)
{
	const uint64_t encoding = die_number(type, DW_AT_encoding);
	Dwarf_Die target;

	switch (dwarf_tag(type)) {
	case DW_TAG_base_type:
		return encoding == DW_ATE_float		? TYPE_FLOAT :
		       encoding == DW_ATE_complex_float ? TYPE_OTHER :
							  TYPE_INTEGER;
	case DW_TAG_enumeration_type:
		return TYPE_INTEGER;
	case DW_TAG_pointer_type:
		return type_of(type, &target) && is_character(&target) ? TYPE_STRING : TYPE_POINTER;
	case DW_TAG_reference_type:
	case DW_TAG_rvalue_reference_type:
		return TYPE_POINTER;
	case DW_TAG_array_type:
		return TYPE_ARRAY;
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
	case DW_TAG_union_type:
		return TYPE_RECORD;
	default:
		return TYPE_OTHER;
	}
}

static bool shape_read(Dwarf_Die *array, struct shape *shape)
{
	shape->rank = 0;
	die_for_each_child(range, array) {
		const uint64_t last = die_number(&range, DW_AT_upper_bound);

		if (shape->rank < DIMENSIONS_MAX)
			shape->counts[shape->rank++] =
				last == UNKNOWN ? die_number(&range, DW_AT_count) : last + 1;
	}
	return shape->rank && type_of(array, &shape->element);
}

/* The size of one element along a dimension; 0 if unknown. */
static uint64_t shape_stride(struct shape *shape, unsigned int dimension)
{
	uint64_t stride = type_size(&shape->element);

	for (unsigned int i = dimension + 1; i < shape->rank; i++)
		if (!g_uint64_checked_mul(&stride, stride, shape->counts[i]))
			return 0;
	return stride == UNKNOWN ? 0 : stride;
}

static void append_bounds(GString *name, Dwarf_Die *array)
{
	struct shape shape;

	shape_read(array, &shape);
	for (unsigned int i = 0; i < shape.rank; i++)
		if (shape.counts[i] == UNKNOWN)
			g_string_append(name, "[]");
		else
			g_string_append_printf(name, "[%" PRIu64 "]", shape.counts[i]);
}

/* C spells a type from the inside out. Returns false at the name that ends it. */
static bool wrap_declarator(GString *declarator, Dwarf_Die *type)
{
	const int tag = dwarf_tag(type);

	if (tag == DW_TAG_array_type || tag == DW_TAG_subroutine_type) {
		if (*declarator->str == '*' || *declarator->str == '&')
			g_string_append_c(g_string_prepend_c(declarator, '('), ')');
		if (tag == DW_TAG_array_type)
			append_bounds(declarator, type);
		else
			g_string_append(declarator, "()");
		return true;
	}
	if (tag == DW_TAG_pointer_type)
		g_string_prepend(declarator, "*");
	else if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type)
		g_string_prepend(declarator, tag == DW_TAG_reference_type ? "&" : "&&");
	else
		return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
		       tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
	return true;
}

static const char *keyword(Dwarf_Die *type)
{
	switch (dwarf_tag(type)) {
	case DW_TAG_structure_type:
		return "struct ";
	case DW_TAG_union_type:
		return "union ";
	case DW_TAG_enumeration_type:
		return "enum ";
	default:
		return "";
	}
}

const char *type_name_of(Dwarf_Die *die)
{
	g_autoptr(GString) declarator = g_string_new(NULL);
	g_autofree char *name = NULL;
	bool is_const = false, is_void = false;
	Dwarf_Die type = *die;

	for (unsigned int depth = 0; depth < 2 * DEPTH_MAX; depth++) {
		is_void = !die_reference(&type, DW_AT_type, &type);
		if (is_void || !wrap_declarator(declarator, &type))
			break;
		if (dwarf_tag(&type) == DW_TAG_const_type ||
		    dwarf_tag(&type) == DW_TAG_pointer_type)
			is_const = dwarf_tag(&type) == DW_TAG_const_type;
	}
	name = g_strconcat(is_const ? "const " : "", is_void ? "" : keyword(&type),
			   is_void		? "void" :
			   dwarf_diename(&type) ?:
						  "{...}",
			   declarator->len && *declarator->str != '[' ? " " : "", declarator->str,
			   NULL);
	return intern(name);
}

void quote_append(GString *out, const char *text, size_t length)
{
	g_autofree char *raw = g_strndup(text, length);
	char kept[128 + 1] = "";
	g_autofree char *escaped = NULL;

	/* Leave UTF-8 as it is: the views deal with whatever is not valid. */
	for (unsigned int i = 0; i < 128; i++)
		kept[i] = (char)(128 + i);
	escaped = g_strescape(raw, kept);
	g_string_append_printf(out, "\"%s\"", escaped);
}

static bool bytes_get(const struct value_bytes *bytes, uint64_t offset, uint64_t size, void *into)
{
	if (offset > bytes->size || size > bytes->size - offset ||
	    memchr(bytes->known + offset, false, size))
		return false;
	memcpy(into, bytes->data + offset, size);
	return true;
}

static bool append_enumerator(GString *out, Dwarf_Die *type, uint64_t value, unsigned int bits)
{
	die_for_each_child(enumerator, type) {
		if (!((die_number(&enumerator, DW_AT_const_value) ^ value) << (64 - bits)) &&
		    dwarf_diename(&enumerator)) {
			g_string_append(out, dwarf_diename(&enumerator));
			return true;
		}
	}
	return false;
}

static void append_integer(GString *out, Dwarf_Die *type, uint64_t value, unsigned int bits)
{
	const uint64_t encoding = die_number(type, DW_AT_encoding);

	if (dwarf_tag(type) == DW_TAG_enumeration_type && append_enumerator(out, type, value, bits))
		return;
	if (encoding == DW_ATE_boolean && value <= 1)
		g_string_append(out, value ? "true" : "false");
	else if (encoding == DW_ATE_signed || encoding == DW_ATE_signed_char)
		g_string_append_printf(out, "%" PRId64, sign_extend_bits(value, bits));
	else
		g_string_append_printf(out, "%" PRIu64, value);
	if (is_character(type) && value >= ' ' && value <= '~')
		g_string_append_printf(out, " '%c'", (char)value);
}

static void append_scalar(struct formatting *formatting, Dwarf_Die *type, uint64_t offset,
			  uint64_t size)
{
	const enum type_class class = type_classify(type);
	GString *out = formatting->out;
	union {
		uint64_t words[2];
		float single;
		double twice;
		long double extended;
	} value = { { 0 } };

	if (!size || size > sizeof(value) || !bytes_get(formatting->bytes, offset, size, &value))
		g_string_append_c(out, '?');
	else if (class == TYPE_FLOAT && size == sizeof(float))
		g_string_append_printf(out, "%.9g", value.single);
	else if (class == TYPE_FLOAT && size == sizeof(double))
		g_string_append_printf(out, "%.17g", value.twice);
	else if (class == TYPE_FLOAT && !g_strcmp0(dwarf_diename(type), "long double"))
		g_string_append_printf(out, "%.18Lg", value.extended);
	else if (class == TYPE_INTEGER && size <= sizeof(uint64_t))
		append_integer(out, type, value.words[0], 8 * (unsigned int)size);
	else if (value.words[1])
		g_string_append_printf(out, "0x%" PRIx64 "%016" PRIx64, value.words[1],
				       value.words[0]);
	else
		g_string_append_printf(out, "0x%" PRIx64, value.words[0]);
}

static void append_value(struct formatting *formatting, Dwarf_Die *type, uint64_t offset,
			 uint64_t size);

static void append_text(struct formatting *formatting, uint64_t offset, uint64_t count)
{
	char text[TEXT_MAX], last = '?';
	size_t length = 0;

	while (length < MIN(count, sizeof(text)) &&
	       bytes_get(formatting->bytes, offset + length, 1, &last) && last)
		text[length++] = last;
	quote_append(formatting->out, text, length);
	if (last && length < count)
		g_string_append(formatting->out, "...");
}

/* Separates the items of a list; false once there is no room for another. */
static bool next_item(struct formatting *formatting, uint64_t index, uint64_t offset)
{
	const bool fits =
		index < ELEMENTS_MAX && formatting->out->len < TEXT_MAX && offset < VALUE_BYTES_MAX;

	g_string_append(formatting->out, index ? ", " : "");
	g_string_append(formatting->out, fits ? "" : "...");
	return fits;
}

static void append_elements(struct formatting *formatting, struct shape *shape,
			    unsigned int dimension, uint64_t offset, uint64_t size)
{
	const uint64_t stride = shape_stride(shape, dimension);
	const bool innermost = dimension + 1 == shape->rank;

	if (!stride || size == UNKNOWN) {
		g_string_append(formatting->out, "{...}");
		return;
	}
	if (innermost && is_character(&shape->element)) {
		append_text(formatting, offset, size);
		return;
	}
	g_string_append_c(formatting->out, '{');
	for (uint64_t i = 0; i < size / stride && next_item(formatting, i, offset + i * stride);
	     i++)
		if (innermost)
			append_value(formatting, &shape->element, offset + i * stride, stride);
		else
			append_elements(formatting, shape, dimension + 1, offset + i * stride,
					stride);
	g_string_append_c(formatting->out, '}');
}

/* Where a member or a base class begins, in bits; UNKNOWN for any other child of a record. */
static uint64_t member_start(Dwarf_Die *member, Dwarf_Die *type)
{
	const int tag = dwarf_tag(member);
	uint64_t start, from_top;

	if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
	    dwarf_hasattr(member, DW_AT_declaration) || !type_of(member, type))
		return UNKNOWN;
	if (!dwarf_hasattr(member, DW_AT_data_member_location))
		return dwarf_hasattr(member, DW_AT_data_bit_offset) ?
			       die_number(member, DW_AT_data_bit_offset) :
			       0;
	start = die_number(member, DW_AT_data_member_location);
	from_top = die_number(member, DW_AT_bit_offset);
	if (start == UNKNOWN)
		return UNKNOWN;
	/* Before DWARF 5, bit-fields count from the top of their storage. */
	return 8 * start + (from_top == UNKNOWN ? 0 :
						  8 * type_size(type) - from_top -
							  die_number(member, DW_AT_bit_size));
}

static void append_bit_field(struct formatting *formatting, Dwarf_Die *type, uint64_t start,
			     uint64_t bits)
{
	unsigned __int128 storage = 0;

	if (bits && bits <= 64 &&
	    bytes_get(formatting->bytes, start / 8, (start % 8 + bits + 7) / 8, &storage))
		append_integer(formatting->out, type,
			       (uint64_t)(storage >> start % 8) & (UINT64_MAX >> (64 - bits)),
			       (unsigned int)bits);
	else
		g_string_append_c(formatting->out, '?');
}

static void append_members(struct formatting *formatting, Dwarf_Die *record, uint64_t offset)
{
	unsigned int count = 0;

	g_string_append_c(formatting->out, '{');
	die_for_each_child(member, record) {
		Dwarf_Die type;
		const uint64_t start = member_start(&member, &type);
		const uint64_t bits = die_number(&member, DW_AT_bit_size);

		if (start == UNKNOWN)
			continue;
		if (!next_item(formatting, count++, offset + start / 8))
			break;
		if (dwarf_diename(&member))
			g_string_append_printf(formatting->out, "%s = ", dwarf_diename(&member));
		if (bits == UNKNOWN)
			append_value(formatting, &type, offset + start / 8, type_size(&type));
		else
			append_bit_field(formatting, &type, 8 * offset + start, bits);
	}
	g_string_append_c(formatting->out, '}');
}

static void append_value(struct formatting *formatting, Dwarf_Die *type, uint64_t offset,
			 uint64_t size)
{
	const enum type_class class = type_classify(type);
	struct shape shape;

	if (formatting->depth++ >= DEPTH_MAX)
		g_string_append(formatting->out, "...");
	else if (class == TYPE_RECORD)
		append_members(formatting, type, offset);
	else if (class == TYPE_ARRAY && shape_read(type, &shape))
		append_elements(formatting, &shape, 0, offset, size);
	else
		append_scalar(formatting, type, offset, size);
	formatting->depth--;
}

char *type_format(Dwarf_Die *type, uint64_t size, const struct value_bytes *bytes)
{
	struct formatting formatting = { g_string_new(NULL), bytes, 0 };

	append_value(&formatting, type, 0, size);
	return g_string_free(formatting.out, false);
}

static bool enter_member(GString *path, Dwarf_Die *type, uint64_t *offset)
{
	die_for_each_child(member, type) {
		Dwarf_Die inner;
		const uint64_t start = member_start(&member, &inner);

		if (start == UNKNOWN || *offset < start / 8 ||
		    *offset - start / 8 >= type_size(&inner))
			continue;
		if (dwarf_diename(&member))
			g_string_append_printf(path, ".%s", dwarf_diename(&member));
		*offset -= start / 8;
		*type = inner;
		return true;
	}
	return false;
}

static bool enter_element(GString *path, Dwarf_Die *type, uint64_t *offset)
{
	struct shape shape;

	if (!shape_read(type, &shape))
		return false;
	for (unsigned int i = 0; i < shape.rank; i++) {
		const uint64_t stride = shape_stride(&shape, i);

		if (!stride)
			return false;
		g_string_append_printf(path, "[%" PRIu64 "]", *offset / stride);
		*offset %= stride;
	}
	*type = shape.element;
	return true;
}

void type_append_path(GString *path, Dwarf_Die *type, uint64_t offset)
{
	Dwarf_Die inner = *type;

	for (unsigned int depth = 0; depth < DEPTH_MAX; depth++) {
		const enum type_class class = type_classify(&inner);

		if (!(class == TYPE_RECORD && enter_member(path, &inner, &offset)) &&
		    !(class == TYPE_ARRAY && enter_element(path, &inner, &offset)))
			break;
	}
}
