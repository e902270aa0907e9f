// SPDX-License-Identifier: GPL-2.0
#include "heap/peek.h"

size_t peek_words(const struct peek *peek, uint64_t address, uint64_t *words, size_t count)
{
	const size_t got =
		peek->read(peek->context, address, words, count * peek->word) / peek->word;

	/* Widened in place, so from the end. */
	for (size_t i = got; peek->word == sizeof(uint32_t) && i--;) {
		uint32_t narrow;

		memcpy(&narrow, (char *)words + i * sizeof(narrow), sizeof(narrow));
		words[i] = narrow;
	}
	memset(words + got, 0, (count - got) * sizeof(*words));
	return got;
}

uint64_t *peek_range(const struct peek *peek, struct range range, size_t *count)
{
	const size_t most = 16 * PAGE_BYTES / peek->word;
	uint64_t *words;

	*count = (range.end - range.start) / peek->word;
	words = g_new0(uint64_t, *count);
	for (size_t done = 0; done < *count;) {
		const uint64_t address = range.start + done * peek->word;
		const size_t got =
			peek_words(peek, address, words + done, MIN(*count - done, most));

		done += got ?: MAX((page_up(address + 1) - address) / peek->word, 1);
	}
	return words;
}
