// SPDX-License-Identifier: GPL-2.0
#include "heap/tcache.h"

#include "heap/x86_glibc.h"

/* malloc's thread-local variables lie together: the tcache, a flag, and the thread's arena. */
#define NEARBY_WORDS 3
#define TLS_SEARCHED (4 * MIB)

static bool tcache_read(const struct peek *peek, uint64_t address, struct tcache *tcache)
{
	const uint64_t entries = address + sizeof(tcache->counts);

	return peek->read(peek->context, address, tcache->counts, sizeof(tcache->counts)) ==
		       sizeof(tcache->counts) &&
	       peek_words(peek, entries, tcache->entries, TCACHE_BINS) == TCACHE_BINS;
}

/* malloc may hand out a little more than is asked for, or even a page of its own. */
static bool is_tcache_sized(const struct peek *peek, uint64_t address)
{
	const uint64_t least = TCACHE_BINS * (sizeof(uint16_t) + peek->word) + MALLOC_ALIGNMENT;
	uint64_t size;

	if (!address || address % MALLOC_ALIGNMENT ||
	    !peek_words(peek, address - peek->word, &size, 1))
		return false;
	return size & IS_MMAPPED ? size < 2 * PAGE_BYTES :
				   (size & ~SIZE_FLAGS) - least <= MALLOC_ALIGNMENT;
}

/*
 * How far below the thread pointer the variable lies, as in every thread. 0 if this thread has
 * no tcache to show it by, and UNKNOWN if it may have one that cannot be read.
 */
static uint64_t find_variable(const struct peek *peek, const struct glibc *glibc, struct range tls)
{
	size_t count;
	g_autofree uint64_t *words = peek_range(peek, tls, &count);
	bool seen = false, doubtful = false;
	uint64_t word;

	for (size_t arena = 0; arena < count; arena++) {
		if (!words[arena] || !glibc_has_arena(glibc, words[arena]))
			continue;
		seen = true;
		for (size_t i = arena - MIN(arena, NEARBY_WORDS);
		     i < MIN(arena + NEARBY_WORDS + 1, count); i++) {
			if (is_tcache_sized(peek, words[i]))
				return (count - i) * peek->word;
			doubtful |= i != arena && words[i] > UINT16_MAX &&
				    words[i] % MALLOC_ALIGNMENT == 0;
		}
	}
	/* With no arena in sight it has never called malloc, unless its TLS is in swap. */
	return doubtful || !(seen || peek_words(peek, tls.start, &word, 1)) ? UNKNOWN : 0;
}

static uint64_t find_offset(const struct peek *peek, const struct glibc *glibc, const GArray *tcbs)
{
	const uint64_t size = MIN(tcb_tls_size(peek, tcbs), TLS_SEARCHED) & ~(peek->word - 1);
	uint64_t doubt = 0;

	array_for_each(const struct tcb, tcb, tcbs) {
		const struct range tls = { tcb->pointer - MIN(size, tcb->pointer), tcb->pointer };
		const uint64_t offset = tcb->tid ? find_variable(peek, glibc, tls) : 0;

		if (offset && offset != UNKNOWN)
			return offset;
		doubt |= offset;
	}
	return doubt;
}

GArray *tcache_find_all(const struct peek *peek, const struct glibc *glibc, const GArray *tcbs)
{
	GArray *tcaches = g_array_new(false, false, sizeof(struct tcache));
	const uint64_t offset = find_offset(peek, glibc, tcbs);

	array_for_each(const struct tcb, tcb, tcbs) {
		struct tcache tcache = { .tid = tcb->tid, .chunk = tcb->pointer };
		uint64_t address = 0;

		if (!tcb->tid || !offset)
			continue;
		if (offset != UNKNOWN && peek_words(peek, tcb->pointer - offset, &address, 1)) {
			if (!address)
				continue;
			tcache.chunk = address - 2 * peek->word;
			tcache.known = tcache_read(peek, address, &tcache);
		}
		g_array_append_val(tcaches, tcache);
	}
	return tcaches;
}
