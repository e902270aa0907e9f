// SPDX-License-Identifier: GPL-2.0
/* The files that vmview writes, and reads from anyone. An input is such a file. */
#include <unistd.h>
#include <zlib.h>

#include "fuzz.h"
#include "model/snapshot.h"

/* As docs/snapshots.md gives it. */
struct header {
	char magic[16];
	uint32_t version, checksum;
	uint64_t size;
};

static struct scratch file;

/* A size and a checksum that fit, or nothing would get past them. */
static void header_mend(struct input input)
{
	struct header header;

	if (input.size < sizeof(header))
		return;
	memcpy(&header, input.bytes, sizeof(header));
	header.size = input.size - sizeof(header);
	header.checksum = (uint32_t)crc32_z(0, input.bytes + sizeof(header), header.size);
	fuzz_require(pwrite(file.fd, &header, sizeof(header), 0) == sizeof(header));
}

static void snapshot_take(struct input input)
{
	static const char *const lines[] = {
		"map --json --from @",
		"map --all --ascii --from @",
		"pages --from @",
		"pages --all --from @ stack",
		"pages --json --from @",
		"addr --from @ counter 400000 401234 4bc000 7ffffffde000 7fffffffe000 time",
		"addr --json --from @ main 401234 7fffffffe000 ffffffffffffffff time",
		"diff @ tests/fuzz/corpus/snapshot/static",
		"diff --json tests/fuzz/corpus/snapshot/static @",
		"diff @ @",
		"watch --from @",
		"report --html - @",
		"report --folded - @",
	};

	scratch_fill(&file, 0, input.bytes, input.size);
	header_mend(input);
	if (output_of_command("map --from @", file.path) == EXIT_SUCCESS)
		output_of_command(lines[input_choose(input, G_N_ELEMENTS(lines))], file.path);
}

static void recording_take(struct input input)
{
	static const char *const lines[] = {
		"report @",
		"report --ascii @",
		"report --json @",
		"report --by cause @",
		"report --by section @",
		"report --by object @",
		"report --by phase @",
		"report --by syscall @",
		"report --by function --json @",
		"report --html - @",
		"report --folded - @",
	};

	scratch_fill(&file, 0, input.bytes, input.size);
	output_of_command(lines[input_choose(input, G_N_ELEMENTS(lines))], file.path);
}

const struct fuzz_target snapshot_target = { "snapshot", .take = snapshot_take };
const struct fuzz_target recording_target = { "recording", .take = recording_take };
