/* SPDX-License-Identifier: GPL-2.0 */
/* Turns what the probes report into named events, keeping each task's address space as it goes. */
#ifndef CMD_NARRATOR_H
#define CMD_NARRATOR_H

#include <vmview/events.h>

#include "elf/site.h"

/* Times are counted from `start`. */
struct narrator *narrator_new(struct sink *sink, enum site_lines lines, uint64_t start);
void narrator_free(struct narrator *narrator);

/* Takes over the address space of a process that was running before the trace. */
void narrator_adopt(struct narrator *narrator, struct space *space);
/* A breakpoint will tell when this process's first program is at its entry point. */
void narrator_await_entry(struct narrator *narrator, pid_t pid);
void narrator_take(struct narrator *narrator, const struct probe_header *seen);

#endif
