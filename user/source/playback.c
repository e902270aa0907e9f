// SPDX-License-Identifier: GPL-2.0
#include "source/playback.h"

#include <errno.h>

#include "model/recording.h"

#define VARINT_MAX 10

enum outcome {
	RECORD_WHOLE,
	RECORD_MISSING,
	RECORD_DAMAGED
};

struct playback {
	FILE *in;
	GPtrArray *names;
	GByteArray *body;
	GStringChunk *texts; /* of the current event */
};

struct bytes {
	const uint8_t *next, *end;
};

static bool varint_take(struct bytes *bytes, uint64_t *value)
{
	*value = 0;
	for (unsigned int shift = 0; shift < 64 && bytes->next < bytes->end; shift += 7) {
		*value |= (uint64_t)(*bytes->next & 0x7f) << shift;
		if (*bytes->next++ < 0x80)
			return true;
	}
	return false;
}

static bool varint_read(FILE *in, uint64_t *value)
{
	uint8_t buffer[VARINT_MAX];
	size_t size = 0;

	for (int byte = 0x80; byte >= 0x80 && size < sizeof(buffer);) {
		byte = getc_unlocked(in);
		if (byte != EOF)
			buffer[size++] = (uint8_t)byte;
	}
	return varint_take(&(struct bytes){ buffer, buffer + size }, value);
}

bool playback_open(FILE *in, const char *path, GError **error)
{
	char magic[RECORDING_MAGIC_SIZE];
	uint64_t version;

	if (fread(magic, sizeof(magic), 1, in) != 1 && ferror(in))
		return fail_errno(error, "cannot read %s", path);
	if (feof(in) || memcmp(magic, RECORDING_MAGIC, sizeof(magic)) != 0 ||
	    !varint_read(in, &version))
		return fail(error, ENOEXEC, "%s is not a recording made by vmview trace --record",
			    path);
	if (version > RECORDING_VERSION)
		return fail(error, EPROTO,
			    "%s is a recording of version %" PRIu64 ", and this "
			    "vmview reads up to %d: get a newer one",
			    path, version, RECORDING_VERSION);
	return true;
}

static const struct field *field_numbered(enum event_type type, uint64_t number)
{
	const bool own = number >= FIELD_OWN_FIRST;
	const struct fields fields = own ? recording_own_fields[type] : recording_common_fields;
	const uint64_t index = own ? number - FIELD_OWN_FIRST : number;

	return index < fields.count ? &fields.list[index] : NULL;
}

static bool field_set(const struct playback *playback, const struct field *field, void *member,
		      uint64_t value)
{
	if (field->kind == FIELD_NAME) {
		if (value >= playback->names->len)
			return false;
		*(const char **)member = g_ptr_array_index(playback->names, value);
	} else if (field->kind == FIELD_TRUTH) {
		*(bool *)member = value;
	} else if (field->size == sizeof(uint64_t)) {
		*(uint64_t *)member = value;
	} else if (!field->limit || value < field->limit) {
		*(uint32_t *)member = (uint32_t)value;
	} else if (field->limit == ROLE_COUNT) {
		/* A value from a later release. The other enums begin with their vaguest. */
		*(enum role *)member = ROLE_ANON;
	}
	return true;
}

static bool event_decode(struct playback *playback, struct event *event)
{
	struct bytes bytes = { playback->body->data, playback->body->data + playback->body->len };

	while (bytes.next < bytes.end) {
		const struct field *field;
		uint64_t key, value;
		void *member;

		if (!varint_take(&bytes, &key) || !varint_take(&bytes, &value))
			return false;
		field = field_numbered(event->type, key / 2);
		member = field ? (char *)event + field->offset : NULL;
		if (field && (field->kind == FIELD_TEXT) != (key & FIELD_HOLDS_BYTES))
			return false;
		if (key & FIELD_HOLDS_BYTES) {
			if (value > (uint64_t)(bytes.end - bytes.next))
				return false;
			if (field)
				*(const char **)member = g_string_chunk_insert_len(
					playback->texts, (const char *)bytes.next, (gssize)value);
			bytes.next += value;
		} else if (field && !field_set(playback, field, member, value - 1)) {
			return false;
		}
	}
	return event->type != EVENT_SYSCALL || event->syscall.name;
}

static enum outcome record_read(struct playback *playback, uint64_t *type)
{
	uint64_t size;

	if (!varint_read(playback->in, type) || !*type || !varint_read(playback->in, &size))
		return feof(playback->in) || !*type ? RECORD_MISSING : RECORD_DAMAGED;
	if (size > RECORD_SIZE_MAX)
		return RECORD_DAMAGED;
	g_byte_array_set_size(playback->body, (guint)size);
	return fread_unlocked(playback->body->data, 1, size, playback->in) == size ? RECORD_WHOLE :
										     RECORD_MISSING;
}

static enum outcome event_read(struct playback *playback, struct event *event)
{
	enum outcome outcome;
	uint64_t type;

	while ((outcome = record_read(playback, &type)) == RECORD_WHOLE) {
		if (type == RECORD_NAME) {
			g_autofree char *name =
				g_strndup((const char *)playback->body->data, playback->body->len);

			g_ptr_array_add(playback->names, (void *)intern(name));
		} else if (type - RECORD_EVENT < EVENT_TYPES) {
			memset(event, 0, sizeof(*event));
			event->type = (enum event_type)(type - RECORD_EVENT);
			g_string_chunk_clear(playback->texts);
			return event_decode(playback, event) ? RECORD_WHOLE : RECORD_DAMAGED;
		}
	}
	return outcome;
}

bool playback_run(FILE *in, const char *path, struct sink *sinks, GError **error)
{
	struct playback playback = { in, g_ptr_array_new(), g_byte_array_sized_new(KIB),
				     g_string_chunk_new(KIB) };
	struct event event, end = { .type = EVENT_END, .end.cut_short = true };
	enum outcome outcome;
	uint64_t count = 0;

	g_ptr_array_add(playback.names, NULL);
	while ((outcome = event_read(&playback, &event)) == RECORD_WHOLE &&
	       event.type != EVENT_END) {
		sink_send(sinks, &event);
		if (!count++)
			end.pid = end.tid = event.pid;
		end.time = event.time;
	}
	if (ferror(in))
		fail_errno(error, "cannot read %s", path);
	else if (outcome == RECORD_DAMAGED)
		fail(error, EBADMSG, "%s is damaged after its first %" PRIu64 " events", path,
		     count);
	sink_send(sinks, outcome == RECORD_WHOLE ? &event : &end);
	g_ptr_array_unref(playback.names);
	g_byte_array_unref(playback.body);
	g_string_chunk_free(playback.texts);
	return !ferror(in) && outcome != RECORD_DAMAGED;
}
