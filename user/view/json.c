// SPDX-License-Identifier: GPL-2.0
#include "view/json.h"

#include <json-c/json_object.h>

#include "view/term.h"

#define DEPTH_MAX 32

struct json {
	FILE *out;
	json_object *string; /* reused: json-c does the escaping */
	unsigned int depth;
	bool follows; /* a value came before, at this depth */
	char closers[DEPTH_MAX];
	/* A call of stdio for each piece would take most of the time. Emptied as each container
	 * ends. */
	size_t pending;
	char bytes[4 * KIB];
};

struct json *json_new(FILE *out)
{
	struct json *json = g_new0(struct json, 1);

	json->out = out;
	json->string = json_object_new_string("");
	return json;
}

static void pending_write(struct json *json)
{
	fwrite_unlocked(json->bytes, 1, json->pending, json->out);
	json->pending = 0;
}

void json_free(struct json *json)
{
	pending_write(json);
	json_object_put(json->string);
	g_free(json);
}

static inline void put(struct json *json, const char *text)
{
	const size_t size = strlen(text);

	if (size <= sizeof(json->bytes) - json->pending) {
		memcpy(json->bytes + json->pending, text, size);
		json->pending += size;
	} else {
		pending_write(json);
		fputs_unlocked(text, json->out);
	}
}

static void value_begin(struct json *json, const char *key)
{
	if (json->follows)
		put(json, ",");
	if (key) {
		put(json, "\"");
		put(json, key);
		put(json, "\":");
	}
}

static void value_end(struct json *json)
{
	json->follows = json->depth > 0;
	if (!json->depth) {
		put(json, "\n");
		pending_write(json);
	}
}

static void value(struct json *json, const char *key, const char *text)
{
	value_begin(json, key);
	put(json, text);
	value_end(json);
}

static void container_begin(struct json *json, const char *key, const char *opener, char closer)
{
	g_assert(json->depth < DEPTH_MAX);
	value_begin(json, key);
	put(json, opener);
	json->closers[json->depth++] = closer;
	json->follows = false;
}

void json_begin_object(struct json *json, const char *key)
{
	container_begin(json, key, "{", '}');
}

void json_begin_array(struct json *json, const char *key)
{
	container_begin(json, key, "[", ']');
}

void json_end(struct json *json)
{
	put(json, (char[]){ json->closers[--json->depth], '\0' });
	value_end(json);
	if (json->pending)
		pending_write(json);
}

void json_null(struct json *json, const char *key)
{
	value(json, key, "null");
}

void json_boolean(struct json *json, const char *key, bool truth)
{
	value(json, key, truth ? "true" : "false");
}

void json_signed(struct json *json, const char *key, int64_t number)
{
	value_begin(json, key);
	put(json, number < 0 ? "-" : "");
	put(json, format_decimal(number < 0 ? -(uint64_t)number : (uint64_t)number).text);
	value_end(json);
}

void json_number(struct json *json, const char *key, uint64_t number)
{
	value(json, key, number == UNKNOWN ? "null" : format_decimal(number).text);
}

void json_word(struct json *json, const char *key, uint64_t word)
{
	value_begin(json, key);
	put(json, "\"0x");
	put(json, format_hex(word).text);
	put(json, "\"");
	value_end(json);
}

void json_address(struct json *json, const char *key, uint64_t address)
{
	if (address == UNKNOWN)
		json_null(json, key);
	else
		json_word(json, key, address);
}

static bool needs_escaping(const char *text)
{
	/* All that is printable, but for the quote and the backslash. */
	static const bool plain[UINT8_MAX + 1] = { [' ' ... '!'] = true,
						   ['#' ... '['] = true,
						   [']' ... '~'] = true };

	while (plain[(uint8_t)*text])
		text++;
	return *text;
}

/* JSON allows DEL and the C1 controls as they are, but it is often read on a terminal. */
static void put_without_controls(struct json *json, const char *text)
{
	for (const char *at = text; *at; at = g_utf8_next_char(at)) {
		const gunichar character = g_utf8_get_char(at);
		char bytes[sizeof("\\u0000")] = "";

		if (g_unichar_iscntrl(character))
			g_snprintf(bytes, sizeof(bytes), "\\u%04x", character);
		else
			g_unichar_to_utf8(character, bytes);
		put(json, bytes);
	}
}

void json_string(struct json *json, const char *key, const char *text)
{
	if (!text) {
		json_null(json, key);
	} else if (needs_escaping(text)) {
		g_autofree char *valid = g_utf8_make_valid(text, -1);

		json_object_set_string(json->string, valid);
		value_begin(json, key);
		put_without_controls(json, json_object_to_json_string_ext(
						   json->string, JSON_C_TO_STRING_NOSLASHESCAPE));
		value_end(json);
	} else {
		value_begin(json, key);
		put(json, "\"");
		put(json, text);
		put(json, "\"");
		value_end(json);
	}
}
