/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_X86_ROBUST_H
#define SOURCE_X86_ROBUST_H

#include "model/base.h"

/*
 * Where a thread has told the kernel that its list of robust futexes is; 0 if it has not, or if
 * the user may not ask. glibc keeps that list in each thread's descriptor, so this finds the
 * descriptor of a running thread with neither a stop nor the module.
 */
uint64_t x86_robust_list(pid_t tid, unsigned int word_size);

#endif
