// SPDX-License-Identifier: GPL-2.0
/* Seeded properties of the model, each against a page-by-page reckoning. */
#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "elf/objects.h"
#include "model/changes.h"
#include "model/outline.h"
#include "model/pages.h"
#include "model/sharing.h"
#include "model/snapshot.h"
#include "view/map.h"
#include "view/pages.h"
#include "view/space_json.h"

/* Last, since it makes fail() a macro. */
#include <cmocka.h>

#define ROUNDS 300
#define BASE (16 * MIB)
#define PAGES 256

static GRand *dice;

static unsigned int roll(unsigned int sides)
{
	return (unsigned int)g_rand_int_range(dice, 0, (int32_t)sides);
}

static uint64_t address_of(unsigned int page)
{
	return BASE + page * PAGE_BYTES;
}

/* Frames are distinct within a space, and often the same in two. */
static void fill_region(struct space *space, struct region *region)
{
	static const uint8_t states[] = { VMVIEW_STATE_ABSENT, VMVIEW_STATE_ANON, VMVIEW_STATE_ANON,
					  VMVIEW_STATE_ZERO };
	struct run run = { .mapcount = 1, .page_shift = PAGE_BITS };
	uint64_t bank = 0;

	for (run.start = region->start; run.start < region->end; run.start = run.end) {
		if (!roll(4)) {
			run.state = states[roll(G_N_ELEMENTS(states))];
			bank = roll(2);
		}
		run.end = run.start + PAGE_BYTES;
		run.frame =
			run.state == VMVIEW_STATE_ZERO ? 1 : (run.start >> PAGE_BITS) + bank * MIB;
		if (run.state != VMVIEW_STATE_ABSENT)
			pages_append(space, &run, region->start, true);
	}
	region->usage = pages_usage(space, region_clip(region, RANGE_ALL));
}

static void mark_region(struct region *region)
{
	for (unsigned int marks = roll(4); marks--;) {
		const uint64_t start =
			region->start - 100 + roll((unsigned int)(region->end - region->start));

		region_mark(region, &(struct part){ .start = start,
						    .end = start + 1 + roll(20000),
						    .role = roll(2) ? ROLE_HEAP : ROLE_TLS });
	}
}

/* Its segments begin and end anywhere, and may share pages. It is loaded in one piece. */
static struct image *random_image(const struct region *region, void *context G_GNUC_UNUSED,
				  GError **error G_GNUC_UNUSED)
{
	struct image *image = image_new();
	const uint64_t size = region->end - region->start;

	image->relocatable = true;
	image->word_size = 8;
	image->symbols = g_array_new(false, false, sizeof(struct symbol));
	image->relro = (struct range){ roll(size), roll(size) };
	for (uint64_t start = 0; start < size; start += 1 + roll(size)) {
		const uint64_t length = 1 + roll(size - start);
		const struct segment segment = { start, length, start, roll(length + 1),
						 roll((PF_R | PF_W | PF_X) + 1) };
		const struct section section = { start + roll(length), start + length, ".part",
						 SHT_PROGBITS, roll(ROLE_BSS + 1) };

		g_array_append_val(image->segments, segment);
		g_array_append_val(image->sections, section);
		g_array_append_vals(image->symbols,
				    &(struct symbol){ start, length, "name", STT_OBJECT, 0 }, 1);
	}
	image_tile(image);
	return image;
}

static struct region random_region(unsigned int first, unsigned int end, bool is_file)
{
	struct region region = { address_of(first), address_of(end),
				 .flags = roll(VMVIEW_VMA_SHARED), .page_shift = PAGE_BITS };

	if (is_file) {
		region.flags |= VMVIEW_VMA_FILE;
		region.inode = first + 1;
		region.path = roll(2) ? "/lib/libsome.so" : "/odd \033\xff name";
	}
	return region;
}

static struct space *random_space(bool with_files)
{
	struct space *space = space_new();

	space->source = "module";
	space->process = (struct process){ .pid = 1, .word_size = 8, .levels = 4 };
	for (unsigned int page = roll(8), end; (end = page + 1 + roll(12)) <= PAGES;
	     page = end + roll(3)) {
		const struct region region = random_region(page, end, with_files && !roll(3));

		fill_region(space, space_add_region(space, &region));
	}
	objects_name(space, RANGE_ALL, random_image, NULL);
	for (unsigned int i = 0; i < space->regions->len; i++)
		mark_region(space_region(space, i));
	return space;
}

static void parts_tile_and_rows_add_up(void **state G_GNUC_UNUSED)
{
	for (int round = 0; round < ROUNDS; round++) {
		AUTO(space) space = random_space(true);
		enum fold fold;
		g_autoptr(GArray) rows = outline_fit(space, 1 + roll(100), &fold);
		uint64_t size = 0, rss = 0;

		for (unsigned int i = 0; i < space->regions->len; i++) {
			const struct region *region = space_region(space, i);
			uint64_t address = region->start;

			for (unsigned int part = 0; part < region->part_count; part++) {
				assert_int_equal(region->parts[part].start, address);
				assert_true(region->parts[part].end > address);
				address = region->parts[part].end;
			}
			assert_int_equal(address, region->end);
		}
		array_for_each(const struct row, row, rows) {
			size += row->size;
			rss += row->usage.rss;
		}
		assert_int_equal(size, space_size(space));
		assert_int_equal(rss, space_usage(space).rss);
	}
}

static void totals_are_the_sums_of_their_pages(void **state G_GNUC_UNUSED)
{
	for (int round = 0; round < ROUNDS; round++) {
		AUTO(space) space = random_space(true);
		const unsigned int low = roll(PAGES), high = low + 1 + roll(PAGES - low);
		const struct range range = { address_of(low), address_of(high) };
		uint64_t counts[PAGE_KINDS] = { 0 }, expected[PAGE_KINDS] = { 0 };

		for (unsigned int page = low; page < high; page++) {
			const struct run run = pages_at(space, address_of(page));

			expected[run_kind(&run)]++;
		}
		pages_count(space, range, counts);
		assert_memory_equal(counts, expected, sizeof(counts));
		assert_int_equal(pages_usage(space, range).rss,
				 expected[PAGE_PRIVATE] * PAGE_BYTES);
		assert_int_equal(pages_usage(space, RANGE_ALL).pss, space_usage(space).pss);
	}
}

static enum fate expected_fate(const struct run *first, const struct run *second)
{
	if (run_is_resident(first) && run_is_resident(second))
		return first->frame == second->frame ? FATE_SHARED : FATE_DIFFERENT;
	if (run_is_resident(first) || run_is_resident(second))
		return run_is_resident(first) ? FATE_ONLY_FIRST : FATE_ONLY_SECOND;
	return first->state || second->state ? FATE_ZERO : FATE_NONE;
}

static void comparisons_match_page_by_page(void **state G_GNUC_UNUSED)
{
	for (int round = 0; round < ROUNDS; round++) {
		AUTO(space) first = random_space(false);
		AUTO(space) second = random_space(false);
		const unsigned int low = roll(PAGES), high = low + 1 + roll(PAGES - low);
		AUTO(sharing)
		sharing = sharing_new(first, second,
				      (struct range){ address_of(low), address_of(high) });
		AUTO(changes) changes = changes_new(first, second);
		uint64_t within[FATES] = { 0 }, all[FATES] = { 0 };

		for (unsigned int page = 0; page < PAGES; page++) {
			const struct run a = pages_at(first, address_of(page));
			const struct run b = pages_at(second, address_of(page));

			all[expected_fate(&a, &b)]++;
			within[expected_fate(&a, &b)] += page >= low && page < high;
		}
		for (enum fate fate = FATE_SHARED; fate < FATES; fate++)
			assert_int_equal(sharing->pages[fate], within[fate]);
		assert_int_equal(changes->pages[CHANGE_COPIED], all[FATE_DIFFERENT]);
		assert_int_equal(changes->pages[CHANGE_RELEASED], all[FATE_ONLY_FIRST]);
		assert_int_equal(changes->pages[CHANGE_RESIDENT], all[FATE_ONLY_SECOND]);
	}
}

static char *drawing(const struct space *space)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	AUTO(term) term = term_new(out, COLOR_NEVER, false, false);
	AUTO(json) json = json_new(out);
	g_autoptr(GArray) stretches = g_array_new(false, false, sizeof(struct range));

	for (unsigned int i = 0; i < space->regions->len; i++)
		g_array_append_vals(stretches, space_region(space, i), 1);
	map_show(term, space, false);
	map_show(term, space, true);
	map_json(json, space);
	pages_show(term, space, stretches, true);
	pages_json(json, space, stretches);
	fclose(out);
	return text;
}

static void snapshots_survive_and_damage_is_harmless(void **state G_GNUC_UNUSED)
{
	for (int round = 0; round < ROUNDS; round++) {
		AUTO(space) space = random_space(true);
		g_autoptr(GByteArray) bytes = snapshot_encode(space);
		AUTO(space) copy = snapshot_decode(bytes->data, bytes->len);
		g_autofree char *before = drawing(space);
		g_autofree char *after = drawing(copy);
		g_autoptr(GByteArray) again = snapshot_encode(copy);
		AUTO(space) damaged = NULL;

		assert_int_equal(again->len, bytes->len);
		assert_memory_equal(again->data, bytes->data, bytes->len);
		assert_string_equal(before, after);
		assert_null(snapshot_decode(bytes->data, roll(bytes->len)));
		bytes->data[roll(bytes->len)] = (uint8_t)roll(256);
		damaged = snapshot_decode(bytes->data, bytes->len);
		if (damaged)
			free(drawing(damaged));
	}
}

static void sizes_fit_their_column(void **state G_GNUC_UNUSED)
{
	assert_string_equal(format_size(9999 * KIB).text, "9999K");
	assert_string_equal(format_size(1536 * MIB).text, "1.5G");
	assert_string_equal(format_count(1234567).text, "1,234,567");
	assert_string_equal(format_size(UNKNOWN).text, "?");
	for (uint64_t bytes = 1; bytes < UINT64_MAX / 2; bytes += bytes / 50 + 1)
		assert_in_range(strlen(format_size(bytes).text), 2, 5);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(parts_tile_and_rows_add_up),
		cmocka_unit_test(totals_are_the_sums_of_their_pages),
		cmocka_unit_test(comparisons_match_page_by_page),
		cmocka_unit_test(snapshots_survive_and_damage_is_harmless),
		cmocka_unit_test(sizes_fit_their_column),
	};

	dice = g_rand_new_with_seed(1);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
