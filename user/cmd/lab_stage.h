/* SPDX-License-Identifier: GPL-2.0 */
/* Runs a lab's programs and vmview's commands, shows what they print, and keeps what they say. */
#ifndef CMD_LAB_STAGE_H
#define CMD_LAB_STAGE_H

#include "cmd/command.h"
#include "view/lab.h"

struct stage {
	const struct options *options;
	const char *directory;
	struct lab_view *view;
	struct scope *scope;
	bool fixed_addresses;
	GPtrArray *programs; /* those that were started, and wait at checkpoints */
	char *question; /* the last command of vmview's, whose JSON paths lead into */
	int recording; /* what commands know as run.trace */
};

struct stage *stage_new(const struct options *options, const char *directory,
			struct lab_view *view);
void stage_free(struct stage *stage);
DEFINE_CLEANUP(stage)

/* Runs make, and shows its output only if there is any. */
bool stage_build(struct stage *stage, GError **error);
/* A program's "name = value" lines become variables. To its end; sets $status. */
bool stage_run(struct stage *stage, const char *line, GError **error);
/* To its first checkpoint; sets $pid. */
bool stage_start(struct stage *stage, const char *line, GError **error);
/* The last one started, to its next checkpoint. */
bool stage_next(struct stage *stage, GError **error);
/* A command of vmview's, which may end in a line filter. It becomes the question. */
bool stage_show(struct stage *stage, const char *line, GError **error);
void stage_ask(struct stage *stage, const char *line);

#endif
