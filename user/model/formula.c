// SPDX-License-Identifier: GPL-2.0
#include "model/formula.h"

#include <errno.h>
#include <json-c/json_object.h>
#include <json-c/json_tokener.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"
#define NESTING_MAX 64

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

static struct value value_from_json(struct json_object *item)
{
	if (json_object_is_type(item, json_type_boolean))
		return value_of_text(json_object_get_boolean(item) ? "yes" : "no");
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

bool scope_is_name(const char *text)
{
	return g_ascii_isalpha(*text) && !text[strspn(text, NAME_CHARACTERS)];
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
	return intern(name);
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

/* The first of a path's values, or with `function` their count or their sum. */
static struct value read_reduced(struct reader *reader, char function)
{
	g_autoptr(GArray) values = read_path(reader);
	struct value total = value_of_number(0);

	if (!function)
		return values->len ? g_array_index(values, struct value, 0) : (struct value){ 0 };
	array_for_each(const struct value, value, values)
		total = value_combine(total, '+', function == '+' ? *value : value_of_number(1));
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
	value = value_combine(value_parse(word), '*', value_of_number((int64_t)scale));
	if (!value_is_number(value)) {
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
		return value_of_text(expanded);
	}
	if (take(reader, "-"))
		return value_combine(value_of_number(0), '-', read_literal(reader));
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

		value = value_combine(value, sign, read_part(reader));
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

static struct comparison read_comparison(struct reader *reader)
{
	static const struct {
		const char *sign, *words;
		unsigned int standings;
	} relations[] = {
		{ "==", "", STANDS_EQUAL },
		{ "!=", "other than", STANDS_UNEQUAL },
		{ "<=", "at most", STANDS_BELOW | STANDS_EQUAL },
		{ ">=", "at least", STANDS_ABOVE | STANDS_EQUAL },
		{ "<", "below", STANDS_BELOW },
		{ ">", "above", STANDS_ABOVE },
		{ "about", "about", STANDS_NEAR },
		{ "has", "to contain", STANDS_CONTAINING },
	};
	struct comparison result = { .measured = read_sum(reader) };

	for (size_t i = 0; i < G_N_ELEMENTS(relations); i++) {
		if (take(reader, relations[i].sign)) {
			result.predicted = read_sum(reader);
			result.relation = relations[i].words;
			values_make_alike(&result.measured, &result.predicted);
			result.holds = value_standing(result.measured, result.predicted) &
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
