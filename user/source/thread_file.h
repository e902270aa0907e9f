/* SPDX-License-Identifier: GPL-2.0 */
/* The files of one thread. `tasks` is its process's task directory in /proc. */
#ifndef SOURCE_THREAD_FILE_H
#define SOURCE_THREAD_FILE_H

#include "model/thread.h"

/* As proc_read(). */
char *thread_file_read(int tasks, pid_t tid, const char *name);
/* Sets the name, the state and the CPU. False if the thread has exited. */
bool thread_file_stat(int tasks, struct thread *thread);

#endif
