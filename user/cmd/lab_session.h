/* SPDX-License-Identifier: GPL-2.0 */
/* One run of a lesson, from its first directive to its score. */
#ifndef CMD_LAB_SESSION_H
#define CMD_LAB_SESSION_H

#include "cmd/command.h"
#include "view/lab.h"

/* Builds its programs first if asked to. Returns the exit status. */
int lab_session_run(const struct lesson *lesson, bool build, const struct options *options,
		    struct lab_view *view);

#endif
