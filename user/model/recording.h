/* SPDX-License-Identifier: GPL-2.0 */
/* The format of recordings, which docs/trace.md describes. One table of fields serves both ways. */
#ifndef MODEL_RECORDING_H
#define MODEL_RECORDING_H

#include "model/event.h"

#define RECORDING_MAGIC "vmview trace\n"
#define RECORDING_MAGIC_SIZE (sizeof(RECORDING_MAGIC) - 1)
/* Raised only if a reader that skips what it does not know would get things wrong. */
#define RECORDING_VERSION 1
#define RECORD_SIZE_MAX MIB

/* 0 is no record, since a crash can leave a file with zeros at its end. */
enum record_type {
	RECORD_NAME = 1,
	RECORD_EVENT, /* plus enum event_type */
};

/* A field begins with its number, doubled, plus 1 if it holds bytes rather than a number. */
#define FIELD_HOLDS_BYTES 1
/* The number of the first field that is particular to a type of event. */
#define FIELD_OWN_FIRST 16

enum field_kind {
	FIELD_NUMBER, /* 32 or 64 bits, stored plus one so that UNKNOWN is short */
	FIELD_TRUTH,
	FIELD_NAME, /* the how-manieth RECORD_NAME */
	FIELD_TEXT,
};

struct field {
	uint16_t offset;
	uint8_t size, kind;
	uint32_t limit; /* for an enum, how many values it has; else 0 */
};

struct fields {
	const struct field *list;
	size_t count;
};

extern const struct fields recording_common_fields, recording_own_fields[EVENT_TYPES];

#endif
