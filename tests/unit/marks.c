// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include "model/marks.h"

static void add_region(struct space *space, uint64_t start, uint64_t end, const char *path)
{
	region_reset(space_add_region(space, &(struct region){ start, end, .path = path }),
		     ROLE_ANON, NULL);
}

/* Regions are set apart by "|". */
static void assert_parts(const struct space *space, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < space->regions->len; i++) {
		const struct region *region = space_region(space, i);

		g_string_append(text, i ? "|" : "");
		for (const struct part *part = region->parts;
		     part < region->parts + region->part_count; part++)
			g_string_append_printf(text, "%s%" PRIu64 "-%" PRIu64 ":%s",
					       part > region->parts ? " " : "", part->start,
					       part->end, part->name ?: role_name(part->role));
	}
	assert_string_equal(text->str, expected);
}

static void marks_split_and_span_regions(G_GNUC_UNUSED void **state)
{
	AUTO(space) space = space_new();
	g_autoptr(GArray) stacks = marks_new();
	g_autoptr(GArray) blocks = marks_new();

	add_region(space, 10, 50, NULL);
	add_region(space, 50, 60, NULL);
	add_region(space, 80, 90, NULL);
	marks_add(stacks, (struct part){ 40, 55, .role = ROLE_STACK });
	marks_add(stacks, (struct part){ 20, 30, .role = ROLE_TLS });
	marks_add(stacks, (struct part){ 62, 70, .role = ROLE_GUARD });
	marks_add(stacks, (struct part){ 95, 99, .role = ROLE_GUARD });
	marks_apply(stacks, space, MARKS_ANYWHERE);
	assert_parts(space, "10-20:anon 20-30:tls 30-40:anon 40-50:stack|50-55:stack 55-60:anon|"
			    "80-90:anon");

	marks_add(blocks, (struct part){ 15, 85, .role = ROLE_HEAP });
	marks_apply(blocks, space, MARKS_ON_ANONYMOUS);
	assert_parts(space, "10-15:anon 15-20:heap 20-30:tls 30-40:heap 40-50:stack|"
			    "50-55:stack 55-60:heap|80-85:heap 85-90:anon");
	assert_int_equal(space_region(space, 0)->role, ROLE_HEAP);
}

/* Debian builds its kernels without these names, so the guest cannot show them. */
static void prctl_names_lose_their_brackets(G_GNUC_UNUSED void **state)
{
	AUTO(space) space = space_new();

	add_region(space, 1, 2, "[anon:my pool]");
	add_region(space, 2, 3, "[anon_shmem:a:b]");
	add_region(space, 3, 4, "[anon: glibc: malloc]");
	add_region(space, 4, 5, "[anon:]");
	add_region(space, 5, 6, "/tmp/a:b");
	marks_from_prctl(space);
	assert_parts(space, "1-2:my pool|2-3:a:b|3-4:glibc: malloc|4-5:anon|5-6:anon");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(marks_split_and_span_regions),
		cmocka_unit_test(prctl_names_lose_their_brackets),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
