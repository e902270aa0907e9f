// SPDX-License-Identifier: GPL-2.0
/* Edits to an address space, in orders that a real kernel produces only by chance. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "model/layout.h"

/* Last, since it defines fail() as a macro. */
#include <cmocka.h>

static void map(struct layout *layout, uint64_t start, uint64_t end, uint64_t time)
{
	const struct region region = { start, end, .flags = VMVIEW_VMA_FILE };

	layout_map(layout, &region, time);
}

/* Each region as START-END+OFFSET. */
static void assert_regions(const struct layout *layout, const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (unsigned int i = 0; i < layout->space->regions->len; i++) {
		const struct region *region = space_region(layout->space, i);

		g_string_append_printf(text, "%s%" PRIu64 "-%" PRIu64 "+%" PRIu64, i ? " " : "",
				       region->start, region->end, region->offset);
	}
	assert_string_equal(text->str, expected);
}

static void a_hole_splits_a_region_and_not_its_copy(void **state G_GNUC_UNUSED)
{
	struct layout *layout = layout_new(space_new()), *child;

	map(layout, 10, 50, 1);
	child = layout_copy(layout);
	layout_unmap(layout, (struct range){ 20, 30 }, 2);
	assert_regions(layout, "10-20+0 30-50+20");
	map(layout, 15, 40, 3);
	assert_regions(layout, "10-15+0 15-40+0 40-50+30");
	assert_regions(child, "10-50+0");
	layout_release(layout);
	layout_release(child);
}

static void a_late_munmap_spares_what_came_since(void **state G_GNUC_UNUSED)
{
	struct layout *layout = layout_new(space_new());

	map(layout, 10, 50, 1);
	map(layout, 30, 60, 3);
	layout_unmap(layout, (struct range){ 10, 50 }, 2);
	assert_regions(layout, "30-50+0 50-60+20");
	layout_release(layout);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_hole_splits_a_region_and_not_its_copy),
		cmocka_unit_test(a_late_munmap_spares_what_came_since),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
