/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Hooks for `make stress`, which widen the windows of races and count the paths that recover from
 * them. They compile to nothing unless the module is built with VMVIEW_RACES=y.
 */
#ifndef VMVIEW_RACE_H
#define VMVIEW_RACE_H

#include <linux/delay.h>

enum race_path {
	RACE_TABLE_RETRY,
	RACE_VMA_REPLACED,
	RACE_WRITER_FIRST,
	RACE_THREAD_GONE,
	RACE_LEFT_CPU,
	RACE_ENTRY_BUSY,
	RACE_CAPTURE_RETRY,
	RACE_UNSTABLE,
	RACE_KILLED_WAITING,
	RACE_PATHS
};

bool race_draw(void);
void race_record(enum race_path path);

/* True now and then. */
static __always_inline bool race_chance(void)
{
	return IS_ENABLED(VMVIEW_RACES) && race_draw();
}

static __always_inline void race_count(enum race_path path)
{
	if (IS_ENABLED(VMVIEW_RACES))
		race_record(path);
}

/* A window in atomic context. */
static __always_inline void race_spin(void)
{
	if (race_chance())
		udelay(200);
}

/* A window in which the target may also get this CPU. */
static __always_inline void race_sleep(void)
{
	if (race_chance())
		usleep_range(1000, 1500);
}

#endif
