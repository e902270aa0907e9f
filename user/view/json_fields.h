/* SPDX-License-Identifier: GPL-2.0 */
/* Values and fields that several documents have, spelled the same in each. */
#ifndef VIEW_JSON_FIELDS_H
#define VIEW_JSON_FIELDS_H

#include "model/event.h"
#include "view/json.h"

/* These write null for an id of 0, a word that is not known, and NULL. */
void json_id(struct json *json, const char *key, pid_t id);
void json_word_if(struct json *json, const char *key, bool known, uint64_t word);
void json_strings(struct json *json, const char *key, const GPtrArray *strings);

/* `file` and `line`. DWARF gives line 0 to code that belongs to none. */
void json_source_fields(struct json *json, const char *file, int64_t line);
/* The exit status under that key, and `signal`, from wait()'s status. Both are null for -1. */
void json_ending_fields(struct json *json, const char *status_key, int status);
/* `causes`, with the count of each that has any. */
void json_causes(struct json *json, const uint64_t counts[CAUSES]);

#endif
