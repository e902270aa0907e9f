// SPDX-License-Identifier: GPL-2.0
#include "model/frames.h"

#include "model/pages.h"

#define LEAF_WORDS (FRAMES_PER_LEAF / FRAMES_PER_WORD)

struct frames *frames_new(void)
{
	return g_new0(struct frames, 1);
}

void frames_free(struct frames *frames)
{
	for (size_t i = 0; i < frames->leaf_count; i++)
		g_free(frames->leaves[i]);
	g_free(frames->leaves);
	g_free(frames);
}

static inline uint64_t *leaf_get(struct frames *frames, size_t index)
{
	if (index >= frames->leaf_count) {
		frames->leaves = g_renew(uint64_t *, frames->leaves, index + 1);
		while (frames->leaf_count <= index)
			frames->leaves[frames->leaf_count++] = NULL;
	}
	if (!frames->leaves[index])
		frames->leaves[index] = g_new0(uint64_t, LEAF_WORDS);
	return frames->leaves[index];
}

struct frames *frames_of(const struct space *space)
{
	struct frames *frames = frames_new();

	array_for_each(const struct run, run, space->runs) {
		const uint64_t end = run->frame + ((run->end - run->start) >> PAGE_BITS);

		if (!run_is_resident(run) || run->frame == UNKNOWN)
			continue;
		for (uint64_t frame = run->frame, count; frame < end; frame += count) {
			const uint64_t bit = frame % FRAMES_PER_WORD;
			uint64_t *leaf = leaf_get(frames, frame / FRAMES_PER_LEAF);

			count = MIN(end - frame, FRAMES_PER_WORD - bit);
			leaf[frame % FRAMES_PER_LEAF / FRAMES_PER_WORD] |=
				UINT64_MAX >> (FRAMES_PER_WORD - count) << bit;
		}
	}
	return frames;
}

void frames_unite(struct frames *frames, const struct frames *other)
{
	for (size_t i = 0; i < other->leaf_count; i++)
		for (size_t word = 0; other->leaves[i] && word < LEAF_WORDS; word++)
			leaf_get(frames, i)[word] |= other->leaves[i][word];
}

void frames_intersect(struct frames *frames, const struct frames *other)
{
	for (size_t i = 0; i < frames->leaf_count; i++) {
		const uint64_t *theirs = i < other->leaf_count ? other->leaves[i] : NULL;

		for (size_t word = 0; frames->leaves[i] && word < LEAF_WORDS; word++)
			frames->leaves[i][word] &= theirs ? theirs[word] : 0;
	}
}

uint64_t frames_count(const struct frames *frames)
{
	uint64_t count = 0;

	for (size_t i = 0; i < frames->leaf_count; i++)
		for (size_t word = 0; frames->leaves[i] && word < LEAF_WORDS; word++)
			count += (uint64_t)__builtin_popcountll(frames->leaves[i][word]);
	return count;
}
