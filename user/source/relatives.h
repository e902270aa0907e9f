/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_RELATIVES_H
#define SOURCE_RELATIVES_H

#include "model/space.h"

/*
 * A process's family, as pid_t, a generation at a time: its eldest ancestor that no execve
 * separates it from, and all of that one's descendants except vmview.
 */
GArray *relatives_list(const struct process *process);

#endif
