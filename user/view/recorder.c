// SPDX-License-Identifier: GPL-2.0
#include "view/recorder.h"

#include "model/recording.h"

#define VARINT_MAX 10
#define TEXT_MAX (32 * KIB)

struct recorder {
	struct sink sink;
	FILE *out;
	GHashTable *names; /* their numbers, by address */
	uint8_t body[(SYSCALL_TEXTS + 1) * TEXT_MAX];
};

static uint8_t *varint_put(uint8_t *out, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*out++ = (uint8_t)value | 0x80;
	*out++ = (uint8_t)value;
	return out;
}

static void record_write(FILE *out, unsigned int type, const void *body, size_t size)
{
	uint8_t head[2 * VARINT_MAX];

	/* After a hole, the rest would be misread. */
	if (ferror_unlocked(out))
		return;
	fwrite_unlocked(head, 1, (size_t)(varint_put(varint_put(head, type), size) - head), out);
	if (!ferror_unlocked(out))
		fwrite_unlocked(body, 1, size, out);
}

static uint64_t name_number(struct recorder *recorder, const char *name)
{
	size_t number = GPOINTER_TO_SIZE(g_hash_table_lookup(recorder->names, name));

	if (!number) {
		number = g_hash_table_size(recorder->names) + 1;
		g_hash_table_insert(recorder->names, (void *)name, GSIZE_TO_POINTER(number));
		record_write(recorder->out, RECORD_NAME, name, strnlen(name, RECORD_SIZE_MAX));
	}
	return number;
}

static uint64_t field_value(struct recorder *recorder, const struct field *field,
			    const void *member)
{
	if (field->kind == FIELD_NAME)
		return *(const char *const *)member ?
			       name_number(recorder, *(const char *const *)member) :
			       0;
	if (field->kind == FIELD_TRUTH)
		return *(const bool *)member;
	return field->size == sizeof(uint64_t) ? *(const uint64_t *)member :
						 *(const uint32_t *)member;
}

/* What is 0, false or NULL is left out. */
static uint8_t *fields_put(struct recorder *recorder, uint8_t *out, const struct event *event,
			   struct fields fields, uint64_t number)
{
	for (size_t i = 0; i < fields.count; i++, number++) {
		const struct field *field = &fields.list[i];
		const void *member = (const char *)event + field->offset;

		if (field->kind != FIELD_TEXT) {
			const uint64_t value = field_value(recorder, field, member);

			if (value)
				out = varint_put(varint_put(out, 2 * number), value + 1);
		} else if (*(const char *const *)member) {
			const char *text = *(const char *const *)member;
			const size_t size = strnlen(text, TEXT_MAX);

			out = varint_put(varint_put(out, 2 * number + FIELD_HOLDS_BYTES), size);
			out = mempcpy(out, text, size);
		}
	}
	return out;
}

static void recorder_take(struct sink *sink, const struct event *event)
{
	struct recorder *recorder = (struct recorder *)sink;
	uint8_t *end = fields_put(recorder, recorder->body, event, recording_common_fields, 0);

	end = fields_put(recorder, end, event, recording_own_fields[event->type], FIELD_OWN_FIRST);
	record_write(recorder->out, RECORD_EVENT + event->type, recorder->body,
		     (size_t)(end - recorder->body));
}

static void recorder_free(struct sink *sink)
{
	g_hash_table_unref(((struct recorder *)sink)->names);
	g_free(sink);
}

struct sink *recorder_new(FILE *out)
{
	struct recorder *recorder = g_new(struct recorder, 1);

	recorder->sink = (struct sink){ .take = recorder_take, .free = recorder_free };
	recorder->out = out;
	recorder->names = g_hash_table_new(NULL, NULL);
	fputs(RECORDING_MAGIC, out);
	fputc(RECORDING_VERSION, out);
	return &recorder->sink;
}
