/* SPDX-License-Identifier: GPL-2.0 */
/* What a lab, or one of its steps, can ask of the machine. */
#ifndef CMD_LAB_NEEDS_H
#define CMD_LAB_NEEDS_H

#include "cmd/command.h"

/*
 * For names such as "root swap": all that is lacking, in words that follow "needs". NULL if
 * nothing is, or with an error if a name is unknown.
 */
char *lab_needs_lacking(const char *names, const struct options *options, GError **error);

#endif
