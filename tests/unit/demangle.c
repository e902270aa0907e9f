// SPDX-License-Identifier: GPL-2.0
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "elf/demangle.h"

#define FIVE(text) text text text text text

/* It refers back often enough to be tried in a child first. The second time, that is remembered. */
static void a_long_but_sound_name_is_demangled(void **state __attribute__((unused)))
{
	for (int round = 0; round < 2; round++)
		assert_string_equal(demangle("_Z1f1A" FIVE(FIVE("S_"))),
				    "f(A" FIVE(FIVE(", A")) ")");
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(a_long_but_sound_name_is_demangled) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
