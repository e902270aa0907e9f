// SPDX-License-Identifier: GPL-2.0
#include "model/formula.h"

#include <errno.h>
#include <json-c/json_object.h>
#include <json-c/json_tokener.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define NESTING_MAX 64
#define ABOUT_PERCENT 5

struct scope {
	GHashTable *variables;
	struct json_object *json; /* an array of the lines; NULL until fetched */
	scope_fetcher *fetch;
	void *context;
};

/* Formulas are evaluated as they are read, so a filter is read once for each item. */
struct reader {
	struct scope *scope;
	const char *at;
	unsigned int nesting;
	bool filtering;
	struct json_object *item; /* what a filter's paths start from */
	GError *error;
};

static struct value number_of(int64_t number)
{
	return (struct value){ VALUE_NUMBER, .number = number };
}

static struct value text_of(const char *text)
{
	return (struct value){ VALUE_TEXT, .text = g_intern_string(text) };
}

static bool is_number(struct value value)
{
	return value.kind == VALUE_NUMBER || value.kind == VALUE_ADDRESS;
}

struct value value_parse(const char *text)
{
	uint64_t address;
	int64_t number;

	if (g_str_has_prefix(text, "0x") &&
	    g_ascii_string_to_unsigned(text + 2, 16, 0, UINT64_MAX, &address, NULL))
		return (struct value){ VALUE_ADDRESS, .number = (int64_t)address };
	if (g_ascii_string_to_signed(text, 10, INT64_MIN, INT64_MAX, &number, NULL))
		return number_of(number);
	return text_of(text);
}

const char *value_text(struct value value)
{
	char text[32];

	if (!is_number(value))
		return value.text ?: "?";
	g_snprintf(text, sizeof(text), value.kind == VALUE_ADDRESS ? "0x%" PRIx64 : "%" PRId64,
		   value.number);
	return g_intern_string(text);
}

static struct value value_from_json(struct json_object *item)
{
	if (json_object_is_type(item, json_type_boolean))
		return text_of(json_object_get_boolean(item) ? "yes" : "no");
	return item ? value_parse(json_object_get_string(item)) : (struct value){ 0 };
}

struct scope *scope_new(scope_fetcher *fetch, void *context)
{
	struct scope *scope = g_new(struct scope, 1);

	*scope = (struct scope){ g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
				 NULL, fetch, context };
	return scope;
}

void scope_free(struct scope *scope)
{
	scope_forget_json(scope);
	g_hash_table_unref(scope->variables);
	g_free(scope);
}

void scope_set(struct scope *scope, const char *name, struct value value)
{
	g_hash_table_insert(scope->variables, g_strdup(name), g_memdup2(&value, sizeof(value)));
}

void scope_forget_json(struct scope *scope)
{
	json_object_put(g_steal_pointer(&scope->json));
}

static const char *take_name(const char **at)
{
	g_autofree char *name = g_strndup(*at, strspn(*at, NAME_CHARACTERS));

	*at += strlen(name);
	return g_intern_string(name);
}

static struct value scope_get(const struct scope *scope, const char *name)
{
	const struct value *value = g_hash_table_lookup(scope->variables, name);

	return value ? *value : (struct value){ 0 };
}

char *scope_expand(const struct scope *scope, const char *text)
{
	GString *result = g_string_new(NULL);

	while (*text) {
		const char next = *text++;

		if (next == '$' && g_ascii_isalpha(*text))
			g_string_append(result, value_text(scope_get(scope, take_name(&text))));
		else
			g_string_append_c(result, next);
	}
	return g_string_free(result, false);
}

static bool take(struct reader *reader, const char *token)
{
	reader->at += strspn(reader->at, " \n");
	if (reader->error || !g_str_has_prefix(reader->at, token))
		return false;
	reader->at += strlen(token);
	return true;
}

static void complain(struct reader *reader, const char *expected)
{
	if (!reader->error)
		fail(&reader->error, EINVAL, "expected %s at '%.40s'", expected, reader->at);
}

static void expect(struct reader *reader, const char *token)
{
	if (!take(reader, token))
		complain(reader, token);
}

static struct json_object *reader_json(struct reader *reader)
{
	struct scope *scope = reader->scope;
	g_autofree char *text = NULL;

	if (scope->json || reader->error)
		return scope->json;
	text = scope->fetch(scope->context, &reader->error);
	if (text)
		scope->json = json_object_new_array();
	/* A program's own output may lie between the lines. */
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (*line == '{')
			json_object_array_add(scope->json, json_tokener_parse(line));
	return scope->json;
}

static void items_add(GPtrArray *items, struct json_object *item)
{
	if (!json_object_is_type(item, json_type_array)) {
		g_ptr_array_add(items, item);
		return;
	}
	for (size_t i = 0; i < json_object_array_length(item); i++)
		g_ptr_array_add(items, json_object_array_get_idx(item, i));
}

static struct value read_sum(struct reader *reader);
static struct comparison read_comparison(struct reader *reader);

/* What follows a '[': an index, negative from the end, or a comparison that items must pass. */
static void read_selection(struct reader *reader, const GPtrArray *items, GPtrArray *chosen)
{
	const struct reader outside = *reader;
	char *end;
	int64_t index = g_ascii_strtoll(reader->at, &end, 10);

	if (end > reader->at && *end == ']') {
		index += index < 0 ? items->len : 0;
		if (index >= 0 && index < items->len)
			g_ptr_array_add(chosen, items->pdata[index]);
		reader->at = end + 1;
		return;
	}
	reader->filtering = true;
	for (unsigned int i = 0; i < MAX(items->len, 1); i++) {
		reader->at = outside.at;
		reader->item = items->len ? items->pdata[i] : NULL;
		if (read_comparison(reader).holds && items->len)
			g_ptr_array_add(chosen, reader->item);
	}
	reader->filtering = outside.filtering;
	reader->item = outside.item;
	expect(reader, "]");
}

/* Every value that a path leads to. A field of an array is that field of each of its items. */
static GArray *read_path(struct reader *reader)
{
	GArray *values = g_array_new(false, false, sizeof(struct value));
	g_autoptr(GPtrArray) items = g_ptr_array_new();
	const char *key = "";

	items_add(items, reader->filtering ? reader->item : reader_json(reader));
	while (!reader->error && (*reader->at == '.' || *reader->at == '[')) {
		g_autoptr(GPtrArray) from = items;

		items = g_ptr_array_new();
		if (*reader->at++ == '[') {
			read_selection(reader, from, items);
			continue;
		}
		key = take_name(&reader->at);
		for (unsigned int i = 0; i < from->len; i++) {
			struct json_object *field = from->pdata[i];

			if (!*key || json_object_object_get_ex(from->pdata[i], key, &field))
				items_add(items, field);
		}
	}
	for (unsigned int i = 0; i < items->len; i++) {
		struct value value = value_from_json(items->pdata[i]);

		/* As on the screens. */
		if (value.kind == VALUE_NUMBER && g_str_has_suffix(key, "pfn"))
			value.kind = VALUE_ADDRESS;
		g_array_append_val(values, value);
	}
	return values;
}

static struct value combine(struct value left, char sign, struct value right)
{
	const uint64_t a = (uint64_t)left.number, b = (uint64_t)right.number;
	const bool distance = sign == '-' && right.kind == VALUE_ADDRESS;

	if (!is_number(left) || !is_number(right) || (strchr("/%", sign) && !b))
		return (struct value){ 0 };
	left.kind = distance ? VALUE_NUMBER : left.kind;
	left.number = sign == '+' ? (int64_t)(a + b) :
		      sign == '-' ? (int64_t)(a - b) :
		      sign == '*' ? (int64_t)(a * b) :
		      sign == '/' ? (int64_t)(a / b) :
				    (int64_t)(a % b);
	return left;
}

/* The first of a path's values, or with `function` their count or their sum. */
static struct value read_reduced(struct reader *reader, char function)
{
	g_autoptr(GArray) values = read_path(reader);
	struct value total = number_of(0);

	if (!function)
		return values->len ? g_array_index(values, struct value, 0) : (struct value){ 0 };
	array_for_each(const struct value, value, values)
		total = combine(total, '+', function == '+' ? *value : number_of(1));
	expect(reader, ")");
	return total;
}

static struct value read_literal(struct reader *reader)
{
	const char *start = reader->at;
	g_autofree char *word = g_strdup(take_name(&reader->at));
	char *unit = strpbrk(word, "KMG");
	const uint64_t scale = !unit || unit[1] ? 1 : *unit == 'K' ? KIB : *unit == 'M' ? MIB : GIB;
	struct value value;

	if (scale > 1)
		*unit = '\0';
	value = combine(value_parse(word), '*', number_of((int64_t)scale));
	if (!is_number(value)) {
		reader->at = start;
		complain(reader, "a number, \"text\", $variable or .path");
	}
	return value;
}

static struct value read_operand(struct reader *reader)
{
	struct value value;

	if (take(reader, "$"))
		return scope_get(reader->scope, take_name(&reader->at));
	if (take(reader, "count("))
		return read_reduced(reader, '#');
	if (take(reader, "sum("))
		return read_reduced(reader, '+');
	if (take(reader, "\"")) {
		g_autofree char *text = g_strndup(reader->at, strcspn(reader->at, "\""));
		g_autofree char *expanded = scope_expand(reader->scope, text);

		reader->at += strlen(text);
		expect(reader, "\"");
		return text_of(expanded);
	}
	if (take(reader, "-"))
		return combine(number_of(0), '-', read_literal(reader));
	if (!take(reader, "("))
		return *reader->at == '.' ? read_reduced(reader, 0) : read_literal(reader);
	value = read_sum(reader);
	expect(reader, ")");
	return value;
}

static struct value read_chain(struct reader *reader, const char *signs,
			       struct value (*read_part)(struct reader *reader))
{
	struct value value = read_part(reader);

	while (take(reader, "") && *reader->at && strchr(signs, *reader->at)) {
		const char sign = *reader->at++;

		value = combine(value, sign, read_part(reader));
	}
	return value;
}

static struct value read_product(struct reader *reader)
{
	return read_chain(reader, "*/%", read_operand);
}

static struct value read_sum(struct reader *reader)
{
	struct value value = { 0 };

	if (++reader->nesting > NESTING_MAX)
		complain(reader, "less nesting");
	else
		value = read_chain(reader, "+-", read_product);
	reader->nesting--;
	return value;
}

/* The ways in which a measurement can stand to a prediction. */
enum standing {
	BELOW = 1,
	EQUAL = 2,
	ABOVE = 4,
	UNEQUAL = 8,
	NEAR = 16,
	CONTAINS = 32,
};

static unsigned int standing_of(struct value a, struct value b)
{
	const double gap = (double)a.number - (double)b.number;

	if (!a.kind || !b.kind)
		return 0;
	if (!is_number(a) || !is_number(b))
		return (a.text == b.text ? EQUAL : UNEQUAL) |
		       (strstr(a.text, b.text) ? CONTAINS : 0);
	if (a.number == b.number)
		return EQUAL | NEAR | CONTAINS;
	return UNEQUAL | (a.number < b.number ? BELOW : ABOVE) |
	       (ABS(gap) * 100 <= (double)b.number * ABOUT_PERCENT ? NEAR : 0);
}

/* As text if either is text, and in hexadecimal only if both are. */
static void show_alike(struct value *a, struct value *b)
{
	if (!a->kind || !b->kind || a->kind == b->kind)
		return;
	if (is_number(*a) && is_number(*b)) {
		a->kind = b->kind = VALUE_NUMBER;
	} else {
		*a = text_of(value_text(*a));
		*b = text_of(value_text(*b));
	}
}

static struct comparison read_comparison(struct reader *reader)
{
	static const struct {
		const char *sign, *words;
		unsigned int standings;
	} relations[] = {
		{ "==", "", EQUAL },
		{ "!=", "other than", UNEQUAL },
		{ "<=", "at most", BELOW | EQUAL },
		{ ">=", "at least", ABOVE | EQUAL },
		{ "<", "below", BELOW },
		{ ">", "above", ABOVE },
		{ "about", "about", NEAR },
		{ "has", "to contain", CONTAINS },
	};
	struct comparison result = { .measured = read_sum(reader) };

	for (size_t i = 0; i < G_N_ELEMENTS(relations); i++) {
		if (take(reader, relations[i].sign)) {
			result.predicted = read_sum(reader);
			result.relation = relations[i].words;
			show_alike(&result.measured, &result.predicted);
			result.holds = standing_of(result.measured, result.predicted) &
				       relations[i].standings;
			return result;
		}
	}
	complain(reader, "one of == != < <= > >= about has");
	return result;
}

static bool reader_finish(struct reader *reader, GError **error)
{
	if (take(reader, "") && *reader->at)
		complain(reader, "the end");
	if (reader->error)
		g_propagate_error(error, reader->error);
	return !reader->error;
}

bool formula_evaluate(struct scope *scope, const char *text, struct value *value, GError **error)
{
	struct reader reader = { .scope = scope, .at = text };

	*value = read_sum(&reader);
	return reader_finish(&reader, error);
}

bool formula_compare(struct scope *scope, const char *text, struct comparison *comparison,
		     GError **error)
{
	struct reader reader = { .scope = scope, .at = text };

	*comparison = read_comparison(&reader);
	return reader_finish(&reader, error);
}
