/* SPDX-License-Identifier: GPL-2.0 */
/* The few things that every part of the CLI uses. */
#ifndef MODEL_BASE_H
#define MODEL_BASE_H

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <sys/types.h>

/* A figure that could not be learned. Views show it as "?" or null. */
#define UNKNOWN UINT64_MAX

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

#define array_for_each(type, item, array)                                                         \
	for (type *item = (type *)(array)->data, *item##_end = item ? item + (array)->len : NULL; \
	     item != item##_end; item++)

/* `AUTO(space) s = ...` declares a struct space pointer that space_free() gets at scope's end. */
#define AUTO(noun) __attribute__((cleanup(noun##_cleanup))) struct noun *
#define DEFINE_CLEANUP(noun)                                   \
	static inline void noun##_cleanup(struct noun **owned) \
	{                                                      \
		if (*owned)                                    \
			noun##_free(*owned);                   \
	}

/* Addresses from start up to, but not including, end. */
struct range {
	uint64_t start, end;
};

#define RANGE_ALL ((struct range){ 0, UINT64_MAX })

/*
 * In an ascending array of structures that each begin as struct range does, the index of the
 * first that ends above the address; their count if none does.
 */
unsigned int ranges_first_above(const void *items, unsigned int count, size_t size,
				uint64_t address);
/* In a GArray of them, the one that holds the address; or NULL. */
void *ranges_find(const GArray *array, uint64_t address);
/* Orders such structures by their start; or any others that begin with an address. */
int ranges_compare(const void *first, const void *second);

/* Copies a target's memory up to the first page that is not in RAM. Returns how much that was. */
typedef size_t memory_reader(void *context, uint64_t address, void *buffer, size_t size);

/*
 * The one copy of a text, kept for good, so that names can be compared by address; NULL for NULL.
 * Not g_intern_string(), whose memory grows as the square of the number of texts.
 */
const char *intern(const char *text);
/* The same, but NULL rather than make the copy. */
const char *intern_find(const char *text);

/* An error's code is an errno value; its message is one line that names the cause. */
#define VMVIEW_ERROR g_quark_from_static_string("vmview")

/* Both return false, for `return fail(...)`. fail_errno() adds ": " and errno's text. */
bool fail(GError **error, int code, const char *format, ...) G_GNUC_PRINTF(3, 4);
bool fail_errno(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A sum with an unknown term is unknown. */
static inline uint64_t figure_add(uint64_t a, uint64_t b)
{
	return a == UNKNOWN || b == UNKNOWN ? UNKNOWN : a + b;
}

static inline int64_t sign_extend_bits(uint64_t value, unsigned int bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* "s" unless the count is one. */
static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

#endif
