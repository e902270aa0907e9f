// SPDX-License-Identifier: GPL-2.0
#include "heap/tcb.h"

#include "heap/x86_glibc.h"

/* A program may align its TLS, and so the descriptor, this far below the end of the stack. */
#define TOP_SLACK_MAX (64 * KIB)
#define MODULES_READ 128
#define ENDED_MAX 65536

/* The three fields move from release to release, but nothing else looks like them. */
static void find_stack(struct tcb *tcb, const uint64_t *words, const uint64_t *end)
{
	for (const uint64_t *field = end - 3; field >= words; field--) {
		const uint64_t base = field[0], size = field[1], guard = field[2];

		if (base && base < tcb->pointer && size > tcb->pointer - base &&
		    size < base + size && base + size - tcb->pointer <= TOP_SLACK_MAX &&
		    guard < tcb->pointer - base && guard == page_down(guard)) {
			tcb->stack = (struct range){ base, base + size };
			tcb->guard_size = guard;
			return;
		}
	}
}

bool tcb_read(const struct peek *peek, uint64_t pointer, struct tcb *tcb)
{
	const struct x86_glibc abi = x86_glibc(peek->word);
	uint64_t words[DESCRIPTOR_MAX / sizeof(uint32_t)];
	const size_t count = peek_words(peek, pointer, words, abi.descriptor_size / peek->word);
	const size_t robust = abi.robust_offset / peek->word;

	if (!pointer || count <= robust + 3 || words[0] != pointer || words[2] != pointer)
		return false;
	*tcb = (struct tcb){ .pointer = pointer,
			     .tid = MAX((pid_t)words[abi.tid_offset / peek->word], 0),
			     .dtv = words[1],
			     .next = words[abi.list_offset / peek->word] };
	find_stack(tcb, words + robust, words + count);
	return true;
}

/* `seen` maps each thread pointer to its place in `tcbs`, plus one. */
static void follow_list(const struct peek *peek, uint64_t head, uint64_t node, GArray *tcbs,
			GHashTable *seen)
{
	for (unsigned int steps = tcbs->len + ENDED_MAX; node != head && steps; steps--) {
		const uint64_t pointer = node - x86_glibc(peek->word).list_offset;
		const size_t place =
			GPOINTER_TO_SIZE(g_hash_table_lookup(seen, GSIZE_TO_POINTER(pointer)));
		struct tcb tcb;

		if (place) {
			node = g_array_index(tcbs, struct tcb, place - 1).next;
			continue;
		}
		if (pointer % MALLOC_ALIGNMENT || !tcb_read(peek, pointer, &tcb))
			return;
		node = tcb.next;
		if (tcb.tid || !tcb.stack.end)
			continue;
		g_array_append_val(tcbs, tcb);
		g_hash_table_insert(seen, GSIZE_TO_POINTER(pointer), GSIZE_TO_POINTER(tcbs->len));
	}
}

/* The heads of the lists are variables of the loader, or of a static executable. */
static uint64_t find_head(const struct space *space, const GArray *tcbs)
{
	array_for_each(const struct tcb, tcb, tcbs) {
		const struct region *region = space_region_at(space, tcb->next);

		if (!tcb->stack.end && region && region->object)
			return tcb->next;
	}
	return 0;
}

/*
 * The first thread is last on the list of stacks that glibc did not make. The lists of stacks in
 * use and of cached ones have their heads on either side of that one's.
 */
void tcb_add_ended(const struct peek *peek, const struct space *space, GArray *tcbs)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	const uint64_t middle = find_head(space, tcbs), head_size = 2 * peek->word;
	uint64_t heads[6];

	if (!middle || !peek_words(peek, middle - head_size, heads, G_N_ELEMENTS(heads)))
		return;
	for (size_t i = 0; i < tcbs->len; i++)
		g_hash_table_insert(seen,
				    GSIZE_TO_POINTER(g_array_index(tcbs, struct tcb, i).pointer),
				    GSIZE_TO_POINTER(i + 1));
	follow_list(peek, middle - head_size, heads[0], tcbs, seen);
	follow_list(peek, middle + head_size, heads[4], tcbs, seen);
}

/* An entry of the table: a block, and what to free, which is nothing for a static block. */
struct dtv_entry {
	uint64_t block, to_free;
};

static bool is_allocated(const struct dtv_entry *entry)
{
	return entry->block && entry->block != UINT32_MAX && entry->block != UINT64_MAX;
}

/* The table's length comes before it, and its entry 0 is a generation count. */
uint64_t tcb_tls_size(const struct peek *peek, const GArray *tcbs)
{
	array_for_each(const struct tcb, tcb, tcbs) {
		uint64_t words[2 * (MODULES_READ + 2)], lowest = tcb->pointer;

		if (!peek_words(peek, tcb->dtv - 2 * peek->word, words, G_N_ELEMENTS(words)))
			continue;
		for (uint64_t module = 1; module <= MIN(words[0], MODULES_READ); module++) {
			const struct dtv_entry entry = { words[2 * module + 2],
							 words[2 * module + 3] };

			if (is_allocated(&entry) && !entry.to_free &&
			    tcb->pointer - entry.block < GIB)
				lowest = MIN(lowest, entry.block);
		}
		return tcb->pointer - lowest;
	}
	return UNKNOWN;
}

uint64_t tcb_tls_block(const struct peek *peek, const struct tcb *tcb, uint64_t module)
{
	struct dtv_entry entry = { 0 };
	uint64_t length;

	if (!peek_words(peek, tcb->dtv - 2 * peek->word, &length, 1))
		return UNKNOWN;
	if (module > length)
		return 0;
	if (!peek_words(peek, tcb->dtv + 2 * module * peek->word, &entry.block, 1))
		return UNKNOWN;
	return is_allocated(&entry) ? entry.block : 0;
}
