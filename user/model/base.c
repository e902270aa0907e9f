// SPDX-License-Identifier: GPL-2.0
#include "model/base.h"

#include <errno.h>

static struct {
	GMutex lock;
	GHashTable *set;
	GStringChunk *bytes;
} interned;

unsigned int ranges_first_above(const void *items, unsigned int count, size_t size,
				uint64_t address)
{
	unsigned int low = 0, high = count;

	while (low < high) {
		const unsigned int middle = low + (high - low) / 2;
		const struct range *range = G_STRUCT_MEMBER_P(items, size * middle);

		if (range->end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void *ranges_find(const GArray *array, uint64_t address)
{
	const size_t size = g_array_get_element_size((GArray *)array);
	const unsigned int index = ranges_first_above(array->data, array->len, size, address);
	struct range *range =
		index < array->len ? G_STRUCT_MEMBER_P(array->data, size * index) : NULL;

	return range && range->start <= address ? range : NULL;
}

int ranges_compare(const void *first, const void *second)
{
	const uint64_t *a = first, *b = second;

	return (*a > *b) - (*a < *b);
}

const char *intern_find(const char *text)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&interned.lock);

	return text && interned.set ? g_hash_table_lookup(interned.set, text) : NULL;
}

const char *intern(const char *text)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&interned.lock);
	char *copy;

	if (!text)
		return NULL;
	if (!interned.set) {
		interned.set = g_hash_table_new(g_str_hash, g_str_equal);
		interned.bytes = g_string_chunk_new(16 * KIB);
	}
	copy = g_hash_table_lookup(interned.set, text);
	if (!copy) {
		copy = g_string_chunk_insert(interned.bytes, text);
		g_hash_table_add(interned.set, copy);
	}
	return copy;
}

bool fail(GError **error, int code, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	g_propagate_error(error, g_error_new_valist(VMVIEW_ERROR, code, format, args));
	va_end(args);
	return false;
}

bool fail_errno(GError **error, const char *format, ...)
{
	const int code = errno;
	g_autofree char *what = NULL;
	va_list args;

	va_start(args, format);
	what = g_strdup_vprintf(format, args);
	va_end(args);
	return fail(error, code, "%s: %s", what, g_strerror(code));
}
