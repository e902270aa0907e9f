// SPDX-License-Identifier: GPL-2.0
/* Recordings from other releases, from crashes and from strangers. */
#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include "model/recording.h"
#include "source/playback.h"
#include "view/trace.h"

/* Last, since it defines fail() as a macro. */
#include <cmocka.h>

/* Made by the first release, and never to be made again. */
#define FIXTURE "tests/fixtures/phases-v1.trace"

struct played {
	int code; /* of the error, or 0 */
	char *output;
};

/* Through the JSON view, and for good measure the text one. The caller frees the output. */
static struct played play(const char *bytes, size_t size, enum tally_by by)
{
	const struct trace_style style = { SHOW_ALL, by };
	FILE *in = fmemopen((void *)bytes, size, "r"), *screen = fopen("/dev/null", "w"), *out;
	g_autoptr(GError) error = NULL;
	struct played played = { 0 };
	struct sink *sinks;
	size_t length;

	out = open_memstream(&played.output, &length);
	g_assert(in && screen && out);
	sinks = trace_json_new(out, style);
	sinks->next = trace_text_new(term_new(screen, COLOR_NEVER, false, false), style);
	if (playback_open(in, "file", &error))
		playback_run(in, "file", sinks, &error);
	played.code = error ? error->code : 0;
	sink_free(sinks);
	fclose(out);
	fclose(screen);
	fclose(in);
	return played;
}

static char *fixture(size_t *size)
{
	char *bytes;

	assert_true(g_file_get_contents(FIXTURE, &bytes, size, NULL));
	return bytes;
}

static void first_release_still_opens(void **state G_GNUC_UNUSED)
{
	size_t size;
	g_autofree char *bytes = fixture(&size);
	const struct played played = play(bytes, size, BY_NOTHING);

	assert_int_equal(played.code, 0);
	assert_true(g_regex_match_simple(
		"\"phase\":\"main\",.*\"access\":\"write\",\"mode\":\"user\",.*\"demand-zero\",.*"
		"\"section\":\".bss\",\"symbol\":\"in_main\",.*\"function\":\"main\",.*phases.c\"",
		played.output, 0, 0));
	assert_non_null(strstr(played.output, "[\"AT_FDCWD\",\"/etc/ld.so.cache\",\"O_RDONLY|O_"));
	assert_non_null(strstr(played.output, "\"lost\":0,\"untimed\":0,\"tasks_checked\":1,"));
	free(played.output);
}

static void any_beginning_opens(void **state G_GNUC_UNUSED)
{
	size_t size;
	g_autofree char *bytes = fixture(&size);
	const struct played whole = play(bytes, size, BY_NOTHING);

	for (size_t cut = RECORDING_MAGIC_SIZE + 1; cut < size; cut += 37) {
		const struct played part = play(bytes, cut, BY_NOTHING);
		const char *summary = strstr(part.output, "{\"type\":\"summary\"");

		assert_int_equal(part.code, 0);
		assert_non_null(strstr(summary, "\"truncated\":true"));
		assert_memory_equal(part.output, whole.output, (size_t)(summary - part.output));
		free(part.output);
	}
	free(whole.output);
}

static void later_additions_are_skipped(void **state G_GNUC_UNUSED)
{
	static const char bytes[] =
		RECORDING_MAGIC "\1"
				"\x7f\3new" /* a type of record */
				"\5\x0e" /* a fault, with */
				"\x7e\5"
				"\x7f\2hi" /* a number and some bytes that have no meaning yet, */
				"\x2c\x64" /* a cause that has none, */
				"\x20\x11"
				"\0\x08" /* address 0x10, pid 7 */
				"\x2e\2"
				"\0"; /* and a write; then the zeros that a crash leaves */
	g_autofree char *copy = g_memdup2(bytes, sizeof(bytes));
	struct played played;

	played = play(copy, sizeof(bytes), BY_NOTHING);
	assert_int_equal(played.code, 0);
	assert_true(g_regex_match_simple("\"pid\":7,.*\"0x10\",\"access\":\"write\".*\"other\"",
					 played.output, 0, 0));
	free(played.output);
	copy[RECORDING_MAGIC_SIZE] = RECORDING_VERSION + 1;
	played = play(copy, sizeof(bytes), BY_NOTHING);
	assert_int_equal(played.code, EPROTO);
	free(played.output);
}

static void damage_is_survived(void **state G_GNUC_UNUSED)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	unsigned int noticed = 0;

	for (unsigned int round = 0; round < 500; round++) {
		size_t size;
		g_autofree char *bytes = fixture(&size);
		struct played played;

		for (int i = 0; i < 3; i++)
			bytes[g_rand_int_range(random, RECORDING_MAGIC_SIZE + 1, (gint32)size)] =
				(char)g_rand_int(random);
		played = play(bytes, size, round % (BY_SYSCALL + 1));
		assert_true(!played.code || played.code == EBADMSG);
		assert_true(g_utf8_validate(played.output, -1, NULL));
		assert_non_null(strstr(played.output, "{\"type\":\"summary\""));
		noticed += played.code == EBADMSG;
		free(played.output);
	}
	assert_in_range(noticed, 1, 499);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(first_release_still_opens),
		cmocka_unit_test(any_beginning_opens),
		cmocka_unit_test(later_additions_are_skipped),
		cmocka_unit_test(damage_is_survived),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
