// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps one idle perf event open. The kernel patches its scheduler when the first such event comes
 * and when the last goes, as each hardware breakpoint does. Now and then QEMU keeps a translation
 * of the half-patched code, and the guest loops on its int3 for ever.
 */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "target.h"

int main(void)
{
	const struct perf_event_attr idle = { .type = PERF_TYPE_SOFTWARE,
					      .size = sizeof(idle),
					      .config = PERF_COUNT_SW_DUMMY,
					      .disabled = 1 };

	must(syscall(SYS_perf_event_open, &idle, 0, -1, -1, 0) >= 0);
	for (;;)
		pause();
}
