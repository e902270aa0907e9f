// SPDX-License-Identifier: GPL-2.0
/* An input is one argument: an address, a symbol, a range, a role, a pid or a WHERE. */
#include "cmd/address.h"
#include "elf/where.h"
#include "fuzz.h"
#include "source/snapshot.h"

/* What the text means as each of those. What it cannot be stays 0. */
struct reading {
	const char *text;
	struct {
		uint64_t address, resolved, role, pid, count, kind, line;
		struct range range;
	} as;
};

static struct space *space;

static void read_plainly(void *context)
{
	struct reading *reading = context;
	g_autoptr(GError) error = NULL;
	struct where where;
	enum role role;

	parse_address(reading->text, &reading->as.address);
	fuzz_require(address_resolve(space, reading->text, &reading->as.resolved, &error) || error);
	if (role_parse(reading->text, &role))
		reading->as.role = role + 1;
	if (where_parse(reading->text, &where, NULL)) {
		reading->as.kind = where.kind + 1;
		reading->as.line = (uint64_t)where.line;
	}
}

static void read_range(void *context)
{
	struct reading *reading = context;
	struct range range;

	if (parse_range(reading->text, &range)) {
		fuzz_require(range.start < range.end && range.start % PAGE_BYTES == 0);
		reading->as.range = range;
	}
}

static void read_numbers(void *context)
{
	struct reading *reading = context;

	reading->as.count = options_count("--hit", reading->text);
	reading->as.pid = (uint64_t)options_pid(reading->text);
}

static struct reading read_all(const char *text)
{
	struct reading reading = { .text = text };

	output_begin();
	read_plainly(&reading);
	survives(read_range, &reading);
	survives(read_numbers, &reading);
	output_check(false);
	return reading;
}

static void typed_prepare(void)
{
	space = snapshot_read("tests/fixtures/format-1.vms", NULL);
	fuzz_require(space);
}

/* A line end never changes a meaning, and letter case changes only a symbol's. */
static void typed_take(struct input input)
{
	g_autofree char *text = g_strndup((const char *)input.bytes, input.size);
	g_autofree char *ended = g_strconcat(text, "\r", NULL), *upper = g_ascii_strup(text, -1);
	const struct reading clean = read_all(text);
	struct reading other = read_all(ended);

	/* A role is matched whole, once main() has taken off the line end. */
	other.as.role = clean.as.role;
	fuzz_require(!memcmp(&clean.as, &other.as, sizeof(clean.as)));
	other = read_all(upper);
	other.as.resolved = clean.as.resolved;
	fuzz_require(!memcmp(&clean.as, &other.as, sizeof(clean.as)));
}

const struct fuzz_target typed_target = { "typed", typed_prepare, typed_take };
