// SPDX-License-Identifier: GPL-2.0
#include "view/json_fields.h"

#include <sys/wait.h>

#include "model/syscall.h"

void json_id(struct json *json, const char *key, pid_t id)
{
	json_number(json, key, id ? (uint64_t)id : UNKNOWN);
}

void json_word_if(struct json *json, const char *key, bool known, uint64_t word)
{
	if (known)
		json_word(json, key, word);
	else
		json_null(json, key);
}

void json_strings(struct json *json, const char *key, const GPtrArray *strings)
{
	if (!strings) {
		json_null(json, key);
		return;
	}
	json_begin_array(json, key);
	for (unsigned int i = 0; i < strings->len; i++)
		json_string(json, NULL, g_ptr_array_index(strings, i));
	json_end(json);
}

void json_source_fields(struct json *json, const char *file, int64_t line)
{
	json_string(json, "file", file);
	json_number(json, "line", file && line > 0 ? (uint64_t)line : UNKNOWN);
}

void json_ending_fields(struct json *json, const char *status_key, int status)
{
	json_number(json, status_key,
		    status >= 0 && WIFEXITED(status) ? (uint64_t)WEXITSTATUS(status) : UNKNOWN);
	json_string(json, "signal",
		    status >= 0 && WIFSIGNALED(status) ? signal_name(WTERMSIG(status)) : NULL);
}

void json_causes(struct json *json, const uint64_t counts[CAUSES])
{
	json_begin_object(json, "causes");
	for (enum cause cause = 0; cause < CAUSES; cause++)
		if (counts[cause])
			json_number(json, cause_name(cause), counts[cause]);
	json_end(json);
}
