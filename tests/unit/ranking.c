// SPDX-License-Identifier: GPL-2.0
#include "model/ranking.h"

#include <setjmp.h>

/* Last, since it makes fail() a macro. */
#include <cmocka.h>

static void keys_past_the_room_share_a_rank(void **state G_GNUC_UNUSED)
{
	static const uint64_t lines[] = { 1, 1, 2, 3, 4, 2, 5 };
	struct ranking *ranking = ranking_new();
	unsigned int room = 2;

	for (size_t i = 0; i < G_N_ELEMENTS(lines); i++)
		ranking_within(ranking, &(struct rank_key){ .line = lines[i] }, &room)
			->figures.faults++;
	assert_int_equal(ranking->ranks->len, 3);
	assert_int_equal(ranking_rank(ranking, 1)->figures.faults, 2);
	assert_string_equal(ranking_rank(ranking, 2)->key.name, "(the rest)");
	assert_int_equal(ranking_rank(ranking, 2)->figures.faults, 3);
	ranking_free(ranking);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(keys_past_the_room_share_a_rank) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
