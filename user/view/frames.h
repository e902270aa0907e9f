/* SPDX-License-Identifier: GPL-2.0 */
/* A backtrace as a list and as a sentence, with its recursion folded. */
#ifndef VIEW_FRAMES_H
#define VIEW_FRAMES_H

#include "model/backtrace.h"
#include "view/term.h"

/* One frame, or whole rounds of a recursion that are left out. */
struct frame_group {
	unsigned int first, count;
	unsigned int period; /* 0 for one frame that is shown */
};

/* struct frame_group, innermost first. A recursion keeps its first and its last round. */
GArray *frames_fold(const struct backtrace *backtrace, bool all);

/* The caller frees these. */
char *frame_name(const struct frame *frame); /* "main", "libc+0x2724a" */
char *source_line_words(struct source_line source); /* "demo.c:12"; NULL if unknown */
char *frame_group_words(const struct backtrace *backtrace, const struct frame_group *group);

/* A line for each frame and each inlined call, then why the walk ended early, if it did. */
void frames_list(struct term *term, const struct backtrace *backtrace, bool all);

#endif
