// SPDX-License-Identifier: GPL-2.0
/*
 * check-frames PID ["START END PICTURE"]... < RUNS
 *
 * RUNS are lines of debugfs's `pages`, where "null" may stand for a number and a decimal "pfn" for
 * "frame". Fails unless they agree with pagemap, kpageflags and kpagecount on every page of the
 * process, and unless each region looks like its picture, such as "10 anon shared, 3 absent".
 */
#include <fcntl.h>
#include <inttypes.h>
#include <linux/kernel-page-flags.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "pagemap.h"

#define UNKNOWN UINT64_MAX
#define MAX_RUNS 65536
#define TABLE 512
#define FIRST_NON_SWAP_TYPE 16 /* no guest has that many swap devices */

struct run {
	uint64_t start, end, frame, kib, mapcount;
	char state[16], flags[128];
};

static struct run runs[MAX_RUNS];
static size_t run_count;
static int kpageflags, kpagecount;

static uint64_t number(const char *text, int base)
{
	return strcmp(text, "null") ? strtoull(text, NULL, base) : UNKNOWN;
}

static void read_runs(void)
{
	char start[24], end[24], key[8], frame[24], kib[24], mapcount[24];
	struct run *run = runs;

	while (scanf("%*s %23[^-]-%23s %15s %7[a-z]=%23s size=%23s mapcount=%23s %127s", start, end,
		     run->state, key, frame, kib, mapcount, run->flags) == 8) {
		run->start = number(start, 16);
		run->end = number(end, 16);
		run->frame = number(frame, strcmp(key, "pfn") ? 16 : 10);
		run->kib = number(kib, 10);
		run->mapcount = number(mapcount, 10);
		must(run->start < run->end && (run == runs || run[-1].end <= run->start));
		must(++run < runs + MAX_RUNS);
	}
	run_count = run - runs;
	must(feof(stdin) && run_count > 0);
}

/* The run that holds the address, or else the gap there. */
static struct run run_at(uint64_t address)
{
	size_t low = 0, high = run_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (runs[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (low < run_count && runs[low].start <= address)
		return runs[low];
	return (struct run){ .start = address,
			     .end = low < run_count ? runs[low].start : UINT64_MAX,
			     .state = "absent" };
}

static bool is(const struct run *run, const char *state)
{
	return !strcmp(run->state, state);
}

static bool present_agrees(const struct run *run, uint64_t index, uint64_t entry, bool is_vdso)
{
	uint64_t frame = entry & PAGEMAP_FRAME;

	if (word_at(kpageflags, frame) & (1 << KPF_ZERO_PAGE))
		return is(run, "zero") && frame == run->frame + (run->kib == 4 ? 0 : index);
	/* Every process that comes or goes changes the vDSO's count. */
	return is(run, entry & PAGEMAP_FILE ? "file" : "anon") && frame == run->frame + index &&
	       (is_vdso || run->mapcount == word_at(kpagecount, frame));
}

static bool agrees(const struct run *run, uint64_t address, uint64_t entry, const char *vma)
{
	uint64_t index = (address - run->start) / PAGE, frame = entry & PAGEMAP_FRAME;

	if (entry & PAGEMAP_PRESENT)
		return present_agrees(run, index, entry, strstr(vma, "[vdso]"));
	/* pagemap does not see that a shmem file's page is swapped out. */
	if (!(entry & PAGEMAP_SWAP))
		return is(run, "absent") || (is(run, "swap") && strstr(vma, "/memfd:"));
	if (frame % 32 >= FIRST_NON_SWAP_TYPE)
		return is(run, "marker");
	return is(run, "swap") && (run->frame == UNKNOWN || frame == run->frame + index * 32);
}

static void check_vma(int pagemap, const char *line)
{
	char *rest;
	uint64_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, NULL, 16);
	uint64_t entries[TABLE];
	struct run run = { 0 };

	for (uint64_t address = start, i = 0; address < end; address += PAGE, i = (i + 1) % TABLE) {
		if (!i)
			must(pread(pagemap, entries, sizeof(entries), (off_t)(address / PAGE * 8)) >
			     0);
		if (address >= run.end)
			run = run_at(address);
		if (!agrees(&run, address, entries[i], line))
			errx(1,
			     "at %" PRIx64 " pagemap has %" PRIx64 ", but the run from %" PRIx64
			     " is %s, frame %" PRIx64 ", map count %" PRId64 ", in %s",
			     address, entries[i], run.start, run.state, run.frame, run.mapcount,
			     line);
	}
}

static void check_process(const char *pid)
{
	char path[64], line[8192];
	int pagemap;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%s/pagemap", pid);
	must((pagemap = open(path, O_RDONLY)) >= 0);
	snprintf(path, sizeof(path), "/proc/%s/maps", pid);
	must(maps = fopen(path, "r"));
	/* pagemap skips device mappings. */
	while (fgets(line, sizeof(line), maps)) {
		if (!strstr(line, "[vvar") && !strstr(line, "[vsyscall]"))
			check_vma(pagemap, line);
	}
	fclose(maps);
}

static void describe(const struct run *run, char *look, size_t size)
{
	snprintf(look, size, "%s%s%s%s%s%s", run->state, run->kib == 2048 ? " huge" : "",
		 strstr(run->flags, "protnone") ? " protnone" : "",
		 strstr(run->flags, "shared") ? " shared" : "",
		 strstr(run->flags, "ksm") ? " ksm" : "",
		 strstr(run->flags, "guard") ? " guard" : "");
}

static void check_picture(char *region)
{
	char *expected, *picture, look[64], next[64];
	uint64_t start = strtoull(region, &expected, 16), end = strtoull(expected, &expected, 16);
	size_t size;
	FILE *out = open_memstream(&picture, &size);

	for (uint64_t from = start, to; from < end; from = to) {
		struct run run = run_at(from);

		describe(&run, look, sizeof(look));
		do {
			to = run.end < end ? run.end : end;
			run = run_at(to);
			describe(&run, next, sizeof(next));
		} while (to < end && !strcmp(look, next));
		fprintf(out, "%s %" PRIu64 " %s", from == start ? "" : ",", (to - from) / PAGE,
			look);
	}
	fclose(out);
	if (strcmp(picture, expected) != 0)
		errx(1, "expected %s\nbut found%s", region, picture);
	free(picture);
}

int main(int argc, char **argv)
{
	must(argc > 1);
	must((kpageflags = open("/proc/kpageflags", O_RDONLY)) >= 0);
	must((kpagecount = open("/proc/kpagecount", O_RDONLY)) >= 0);
	read_runs();
	check_process(argv[1]);
	for (int i = 2; i < argc; i++)
		check_picture(argv[i]);
	return 0;
}
