/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a process as a whole. */
#ifndef SOURCE_PROCESS_H
#define SOURCE_PROCESS_H

#include "model/space.h"

/*
 * Fills in the process that any thread's id belongs to, and returns the /proc directory
 * of one of its live threads, `tid`. Fails with ESRCH, ENXIO for a kernel thread, or
 * EOWNERDEAD for a zombie.
 */
int process_open(pid_t id, struct process *process, pid_t *tid, GError **error);
/* Sets the word size, the entry and the interpreter's base. The vector may be NULL. */
void process_take_auxv(struct process *process, const void *vector, size_t size);
/* 0 if the process has none, or is gone. */
pid_t process_parent(pid_t pid);

/* What is cheap to ask often, to learn whether a process's memory may have changed. */
struct pulse {
	uint64_t born; /* tells it from a later process with the same pid */
	uint64_t faults, size, resident, threads;
	uint64_t is_zombie; /* or its main thread is */
};

/* False if the process is gone. */
bool process_pulse(pid_t pid, struct pulse *pulse);
/* Those of all its threads, as pid_t. */
GArray *process_children(pid_t pid);
/* From smaps_rollup; or UNKNOWN. */
uint64_t process_pss(int proc);
/* The errors above, and ESTALE and EACCES, in words. Returns false. */
bool process_fail(const struct process *process, int code, GError **error);

/* A small file of /proc, NUL-terminated, or NULL with errno set. `size` may be NULL. */
char *proc_read(int directory, const char *name, size_t *size);
/* The numbered entries of a directory such as /proc or task, ascending, as pid_t. */
GArray *proc_list(int directory, const char *name);

/* From the text of a stat file. What is missing is 0, or for the name is left as it was. */
void stat_name(const char *stat, char *name, size_t size);
char stat_state(const char *stat);
/* The fields are numbered as in proc(5). */
uint64_t stat_number(const char *stat, unsigned int field);

#endif
