// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include "model/formula.h"

static char *fetch_example(void *context G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
	return g_strdup(
		"a program's own line\n"
		"{\"runs\":[{\"start\":\"0x1000\",\"pages\":2,\"state\":\"anon\",\"pfn\":255},"
		"{\"start\":\"0x3000\",\"pages\":5,\"state\":\"swap\",\"pfn\":null}]}\n"
		"{\"type\":\"summary\",\"whole\":true}\n");
}

static void formulas_have_values(void **state G_GNUC_UNUSED)
{
	static const char *const cases[][2] = {
		{ "1 + 2 * 3 - 8K / 1024", "-1" },
		{ "(1 + 2) * -3", "-9" },
		{ "-7 / 2", "-3" },
		{ "-7 / -2", "3" },
		{ "-7 % 4", "-3" },
		{ "0X1F + 1", "0x20" },
		{ "$base + 16", "0x1010" },
		{ ".runs[1].start - $base", "8192" },
		{ ".runs[-1].state", "swap" },
		{ ".runs.pfn", "0xff" },
		{ "sum(.runs.pages)", "7" },
		{ "count(.runs[.start >= $base][.state != \"swap\"])", "1" },
		{ ".[.type has \"sum\"].whole", "yes" },
		{ "0x8000000000001234 / 4096 % 512", "0x1" },
		{ "sum(.runs.pfn)", "?" },
		{ ".runs[2].pages + 1", "?" },
		{ "count(.runs[.pages > 9][.pages > 0])", "0" },
		{ "1 / 0", "?" },
		{ "$unset", "?" },
	};
	AUTO(scope) scope = scope_new(fetch_example, NULL);
	struct value value;

	scope_set(scope, "base", value_parse("0x1000"));
	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
		assert_true(formula_evaluate(scope, cases[i][0], &value, NULL));
		assert_string_equal(value_text(value), cases[i][1]);
	}
}

static void only_what_is_known_can_hold(void **state G_GNUC_UNUSED)
{
	static const char *const holding[] = { "104 about 100",
					       "0x10 == 16",
					       "2 <= 2",
					       "\"abc\" has \"b\"",
					       "1 != 2",
					       "-104 about -100",
					       "0xffffffffff600000 > 0x1000" };
	static const char *const failing[] = {
		"106 about 100", "2 < 2",	    "$unset == $unset",		  ".missing != 1",
		"\"a\" < \"b\"", "-106 about -100", "0xffffffffff600000 < 0x1000"
	};
	AUTO(scope) scope = scope_new(fetch_example, NULL);
	struct comparison comparison;

	for (size_t i = 0; i < G_N_ELEMENTS(holding); i++) {
		assert_true(formula_compare(scope, holding[i], &comparison, NULL));
		assert_true(comparison.holds);
		assert_true(formula_compare(scope, failing[i], &comparison, NULL));
		assert_false(comparison.holds);
	}
}

static void mistakes_are_refused(void **state G_GNUC_UNUSED)
{
	g_autofree char *deep = g_strnfill(100000, '(');
	const char *const cases[] = { "",	 "1",		"1 == ",    "1 == 1 1", "one == 1",
				      "(1 == 1", ".runs[ == 1", "\"a == 1", deep };
	AUTO(scope) scope = scope_new(fetch_example, NULL);
	struct comparison comparison;

	for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
		assert_false(formula_compare(scope, cases[i], &comparison, NULL));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formulas_have_values),
		cmocka_unit_test(only_what_is_known_can_hold),
		cmocka_unit_test(mistakes_are_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
