/* SPDX-License-Identifier: GPL-2.0 */
/* Names of system calls, errors and signals. All are interned; unknown ones carry the number. */
#ifndef MODEL_SYSCALL_H
#define MODEL_SYSCALL_H

#include "model/base.h"

/* The word size is that of the way in: int 0x80 takes 32-bit numbers in any program. */
const char *syscall_name(unsigned int word_size, uint64_t number);
/* Negative if there is no such call. */
int syscall_number(unsigned int word_size, const char *name);
/* The errno that a call's result stands for, or 0. */
int syscall_error(int64_t result);

const char *errno_name(int code); /* "ENOENT" */
const char *signal_name(int number); /* "SIGSEGV" */

#endif
