/* SPDX-License-Identifier: GPL-2.0 */
/*
 * JSON as a stream, so that memory does not grow with the document. The key is
 * NULL in an array and at the top. A value at the top ends with a newline, so
 * several make JSON Lines.
 */
#ifndef VIEW_JSON_H
#define VIEW_JSON_H

#include <stdio.h>

#include "model/base.h"

#define JSON_SCHEMA 1

struct json *json_new(FILE *out);
void json_free(struct json *json);
DEFINE_CLEANUP(json)

void json_begin_object(struct json *json, const char *key);
void json_begin_array(struct json *json, const char *key);
void json_end(struct json *json);

void json_null(struct json *json, const char *key);
void json_boolean(struct json *json, const char *key, bool truth);
void json_signed(struct json *json, const char *key, int64_t number);
/* These three write null for UNKNOWN or NULL. */
void json_number(struct json *json, const char *key, uint64_t number);
void json_address(struct json *json, const char *key, uint64_t address);
void json_string(struct json *json, const char *key, const char *text);
/* A register or a word of memory, in hex: all ones is a value like any other. */
void json_word(struct json *json, const char *key, uint64_t word);

#endif
