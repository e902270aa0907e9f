// SPDX-License-Identifier: GPL-2.0
/* The state behind race.h, in /sys/module/vmview/parameters. A normal build leaves this out. */
#include <linux/atomic.h>
#include <linux/jhash.h>
#include <linux/moduleparam.h>
#include <linux/sysfs.h>

#include "race.h"

static unsigned int race_odds; /* one window in this many is widened; none if 0 */
module_param(race_odds, uint, 0600);

static unsigned int race_seed;
module_param(race_seed, uint, 0600);

static atomic_t draws, taken[RACE_PATHS];

bool race_draw(void)
{
	unsigned int odds = READ_ONCE(race_odds);

	return odds && jhash_1word(atomic_inc_return(&draws), race_seed) % odds == 0;
}

void race_record(enum race_path path)
{
	atomic_inc(&taken[path]);
}

static int show_paths(char *buffer, const struct kernel_param *param)
{
	static const char *const names[RACE_PATHS] = {
		[RACE_TABLE_RETRY] = "table-retry",
		[RACE_VMA_REPLACED] = "vma-replaced",
		[RACE_WRITER_FIRST] = "writer-first",
		[RACE_THREAD_GONE] = "thread-gone",
		[RACE_LEFT_CPU] = "left-cpu",
		[RACE_ENTRY_BUSY] = "entry-busy",
		[RACE_CAPTURE_RETRY] = "capture-retry",
		[RACE_UNSTABLE] = "unstable",
		[RACE_KILLED_WAITING] = "killed-waiting",
	};
	int length = 0;

	for (unsigned int path = 0; path < RACE_PATHS; path++)
		length += sysfs_emit_at(buffer, length, "%s %d\n", names[path],
					atomic_read(&taken[path]));
	return length;
}

static const struct kernel_param_ops path_ops = { .get = show_paths };
module_param_cb(race_paths, &path_ops, NULL, 0400);
